// oribi.hpp
#include <oribi.hpp>

#include "check.h"

#include <thread>

using oribi::Kernel;
using Doubles = std::vector<double>;
using Names = std::vector<std::string>;

static const char *const source = "line(x, y) { return 2 * x + y; }\n"
                                  "both(x, y) -> (sum, difference) { sum = x + y; difference = x - y; }";

static void describes_itself() {
    const auto both = Kernel::compile(source, "both", "isa=interp,outputs=difference:sum");
    CHECK(both.name() == "both" && both.inputs() == Names({"x", "y"}));
    CHECK(both.outputs() == Names({"difference", "sum"}));
    CHECK(both.isa() == "interp" && both.fallback().empty() && both.warnings().empty());

    WRITE_FILE("dots.oribi", "f() { return 0.5.0; }");
    const auto dots = Kernel::load("dots.oribi");
    CHECK(dots() == 0.5 && dots.warnings().size() == 1);
    CHECK(dots.warnings()[0].find("dots.oribi:1:") != std::string::npos);
}

static void takes_arrays_of_any_layout() {
    const auto line = Kernel::compile(source, "line"), both = Kernel::compile(source, "both");
    Doubles x = {1, 2, 3}, result(3);
    const std::array<float, 3> y = {10, 20, 30};
    line.eval({x, y}, {result});
    CHECK(result == Doubles({12, 24, 36}));
    line.eval({{&x[2], 3, -8}, 0}, {{result.data(), 3}});
    CHECK(result == Doubles({6, 4, 2}));
    line.eval({x, 0.5}, {x});
    CHECK(x == Doubles({2.5, 4.5, 6.5}));

    struct Node {
        double x;
        float y;
        double sum;
    };
    std::vector<Node> nodes = {{1, 10, 0}, {2, 20, 0}}, none;
    float difference[2];
    both.eval({{nodes, &Node::x}, {nodes, &Node::y}}, {{nodes, &Node::sum}, difference});
    CHECK(nodes[0].sum == 11 && nodes[1].sum == 22 && difference[0] == -9 && difference[1] == -18);
    line.eval({{none, &Node::x}, Doubles()}, {{none, &Node::sum}});
}

static void takes_any_number_of_arrays() {
    std::string parameters = "p0", sum = "p0";
    std::vector<oribi::Input> inputs = {0};
    for (int i = 1; i < 700; i++) {
        parameters += ", p" + std::to_string(i);
        sum += " + p" + std::to_string(i);
        inputs.emplace_back(i);
    }
    Doubles result(2);
    Kernel::compile("f(" + parameters + ") { return " + sum + "; }").eval(inputs, {result});
    CHECK(result == Doubles(2, 699 * 350));
}

static void evaluates_single_points() {
    CHECK(Kernel::compile(source, "line")(1, 0.5f) == 2.5);
    const auto [sum, difference] = Kernel::compile(source, "both").at<2>(5, 3);
    CHECK(sum == 8 && difference == 2);

    const auto outlives_its_kernel = Kernel::compile(source, "line").scalar<double(double, double)>();
    CHECK(outlives_its_kernel(3, 1) == 7 && outlives_its_kernel.pointer()(4, 1) == 9);
}

static void copies_share_the_code() {
    Kernel kernel(oribi_compile(source, "line", nullptr));
    std::vector<std::thread> threads;
    for (int i = 0; i < 8; i++)
        threads.emplace_back([copy = kernel, i] {
            Doubles x(1000, i);
            copy.eval({x, 1}, {x});
            CHECK(x == Doubles(1000, 2 * i + 1));
        });
    CHECK(kernel && oribi_input_count(kernel.get()) == 2);
    kernel = {};
    for (std::thread &thread : threads) thread.join();
    CHECK(!kernel);
}

static void failures_throw() {
    THROWS(Kernel::compile("f(depth) { return 3 * depht; }"), "did you mean `depth`");
    THROWS(Kernel::compile(source), "line, both");
    THROWS(Kernel::compile(source, "line", "math=quick"), "quick");
    THROWS(Kernel::compile(std::string("f() { return 1; }\0g", 19)), "the source holds a NUL");
    THROWS(Kernel::load("missing.oribi"), "missing.oribi");
    THROWS(Kernel()(1), "the kernel is NULL");
    THROWS(Kernel().eval({}, {}), "the kernel is NULL");

    const auto line = Kernel::compile(source, "line"), both = Kernel::compile(source, "both");
    Doubles two(2), three(3);
    THROWS(line(1), "the inputs of `line` are (x, y), but the call has 1");
    THROWS(line.scalar<double(double)>(), "the inputs of `line` are (x, y), but the call has 1");
    THROWS(both(1, 2), "the outputs of `both` are (sum, difference), but the call has 1");
    THROWS((both.scalar<double(double, double)>()), "outputs=sum");
    THROWS(line.eval({three, two}, {three}), "2 for `y`, 3 for `line`");
    THROWS(both.eval({1, 2}, {two, three}), "3 for `difference`, 2 for `sum`");
}

int main() {
    describes_itself();
    takes_arrays_of_any_layout();
    takes_any_number_of_arrays();
    evaluates_single_points();
    copies_share_the_code();
    failures_throw();
}
