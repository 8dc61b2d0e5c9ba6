// A scenario that asks the program's own mesh, through a host function. A library such as ASAGI is
// bound in the same way. Usage: host_mesh basin.oribi
#include <oribi.hpp>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <vector>

namespace {

struct Vertex {
    double x, y, depth;
};

/// The floor of a basin, as a fan of triangles around its deepest point.
class Floor {
public:
    Floor(Vertex centre, std::vector<Vertex> rim) : centre_(centre), rim_(std::move(rim)) {}

    double deepest() const { return centre_.depth; }

    /// Linear in each triangle, and 0 outside the basin.
    double depth(double x, double y) const {
        const Vertex point{x, y, 0};
        for (std::size_t i = 0; i < rim_.size(); i++) {
            const Vertex &a = rim_[i], &b = rim_[(i + 1) % rim_.size()];
            const double of_centre = area(point, a, b), of_a = area(centre_, point, b), of_b = area(centre_, a, point);
            if (std::min({of_centre, of_a, of_b}) >= 0)
                return (of_centre * centre_.depth + of_a * a.depth + of_b * b.depth) / area(centre_, a, b);
        }
        return 0;
    }

private:
    /// Twice the area, which is positive for corners in anticlockwise order.
    static double area(const Vertex &a, const Vertex &b, const Vertex &c) {
        return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    }

    Vertex centre_;
    std::vector<Vertex> rim_;
};

struct Node {
    double x, y, z, speed;
};

std::vector<Node> block_of_nodes() {
    std::vector<Node> nodes;
    for (int k = 0; k < 20; k++)
        for (int j = -10; j <= 10; j++)
            for (int i = -10; i <= 10; i++) nodes.push_back({1000.0 * i, 1000.0 * j, -500.0 * k, 0});
    return nodes;
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 2) {
        std::fprintf(stderr, "usage: %s SCENARIO\n", argv[0]);
        return 2;
    }
    const Floor floor({0, 0, 2000}, {{8000, 0, 0}, {0, 4000, 0}, {-8000, 0, 0}, {0, -4000, 0}});
    const std::vector<double> depths = {0, 500, 2000}, speeds = {400, 900, 1800};
    std::atomic<std::size_t> queries{0};

    const auto speed = oribi::Kernel::load(argv[1])
                           .with_param("deepest", floor.deepest())
                           .with_array("depths", depths)
                           .with_array("speeds", speeds)
                           .with_function("floor_depth", [&](double x, double y) {
                               queries++;
                               return floor.depth(x, y);
                           });

    std::vector<Node> nodes = block_of_nodes();
    speed.eval({{nodes, &Node::x}, {nodes, &Node::y}, {nodes, &Node::z}}, {{nodes, &Node::speed}});

    const auto soft = std::count_if(nodes.begin(), nodes.end(), [](const Node &node) { return node.speed < 2000; });
    std::printf("%td of %zu nodes lie in the basin; the mesh was asked about %zu\n", soft, nodes.size(), queries.load());
} catch (const oribi::Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
