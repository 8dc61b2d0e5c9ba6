// oribi.hpp: params, arrays, host functions, faults and specialising.
#include <oribi.hpp>

#include "check.h"

#include <cmath>
#include <thread>

using oribi::Kernel;
using Doubles = std::vector<double>;

template <class Argument, class = void> constexpr bool binds = false;
template <class Argument>
constexpr bool binds<Argument, std::void_t<decltype(Kernel().with_array("a", std::declval<Argument>()))>> = true;
static_assert(binds<Doubles &> && binds<const Doubles &> && !binds<Doubles> && !binds<std::array<double, 2>>);

static void threads_bind_their_own_params() {
    const auto kernel = Kernel::compile("param t = 1; f(x) { return t * x; }");
    CHECK(kernel.declarations() == std::vector<std::string>{"t"});
    const auto work = [&](double sign) {
        for (double t = 0; t < 100; t++) CHECK(kernel.with_param("t", sign * t)(2) == 2 * sign * t && kernel(2) == 2);
    };
    std::thread other(work, -1);
    work(1);
    other.join();
    THROWS((void)kernel.with_param("T", 1), "did you mean `t`?");
}

static void reads_arrays_in_place() {
    const auto kernel = Kernel::compile("param a[], b[][2], c[][][];\nf(int i) { return a[i] + b[i][1] + c[0][1][i]; }");
    Doubles values = {1, 2, 4, 8};
    const double block[] = {0, 0, 100, 200};
    const auto bound = kernel.with_array("a", values).with_array("b", values, {2, 2}).with_array("c", block, {1, 2, 2});
    CHECK(bound(1) == 210);
    values[3] = 0;
    CHECK(bound(1) == 202);
    THROWS((void)kernel.with_array("b", values, {3, 2}), "4 values for a shape of 6");
    THROWS(kernel(1), "nothing is bound");

    Doubles points = {0, 2, 1};
    try {
        bound.eval({points}, {points});
        CHECK(false);
    } catch (const oribi::Fault &fault) {
        CHECK(fault.point() == 1 && std::string(fault.what()).find("<source>:2:") == 0);
    }
    CHECK(points[0] == 103 && std::isnan(points[1]) && points[2] == 202);
}

static double seven() { return 7; }

static void calls_the_hosts_functions() {
    const auto kernel =
        Kernel::compile("extern g(a, b); extern h(); f(x) { return x > 0 ? g(x, h()) : 0; }").with_function("h", seven);
    const auto factor = std::make_shared<double>(10);
    {
        const auto plain = kernel.with_function("g", [factor](double a, double b) { return *factor * a + b; });
        const auto batch = kernel.with_batch_function("g", 2, [](std::size_t n, const double *args, double *results) {
            for (std::size_t i = 0; i < n; i++) results[i] = 10 * args[i] + args[n + i];
        });
        for (const Kernel &bound : {plain, batch}) {
            Doubles points = {1, -1, 2};
            bound.eval({points}, {points});
            CHECK(points == Doubles({17, 0, 27}) && bound.scalar<double(double)>()(3) == 37);
        }
        CHECK(factor.use_count() == 2);
    }
    THROWS((void)kernel.with_function("g", [factor](double a) { return a; }), "a function of 1 argument");
    CHECK(factor.use_count() == 1);
    const auto throwing = kernel.with_function("g", [](double, double) -> double { throw std::range_error("no cell"); });
    CHECK(throwing(-1) == 0);
    THROWS(throwing(1), "`g` failed: no cell");
    THROWS(kernel.with_function("g", [](double, double) -> double { throw 1; })(1), "it threw an exception");
}

static void takes_the_options_of_loops_and_floats() {
    const auto kernel = Kernel::compile("f(x) { while (x > 1) x--; return x / 3; }", "", "iteration_limit=9,precision=f32");
    CHECK(kernel(10) == 1.0f / 3);
    THROWS(kernel(11), "iteration limit");
}

static void specialises() {
    Doubles w = {10, 20};
    const auto kernel = Kernel::compile("param a = 2, w[]; f(t, x) { return a * t + w[int(x)]; }").with_array("w", w);
    const auto all = kernel.specialise().specialise_input("t", 0.5), some = kernel.specialise("w");
    w.assign(2, 0);
    CHECK(all(1) == 21 && some.with_param("a", 3)(1, 0) == 13 && kernel(1, 0) == 2);
    THROWS((void)all.with_param("a", 3), "`a` is fixed");
}

int main() {
    threads_bind_their_own_params();
    reads_arrays_in_place();
    calls_the_hosts_functions();
    takes_the_options_of_loops_and_floats();
    specialises();
}
