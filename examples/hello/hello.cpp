#include <iostream>
#include <oribi.hpp>
#include <vector>

int main() try {
    const std::vector<double> x = {0, 15, 30};
    std::vector<double> height(x.size());

    const auto kernel = oribi::Kernel::load("dam_break.oribi");
    kernel.eval({x, 5.0}, {height});
    std::cout << height[0] << ' ' << height[1] << ' ' << height[2] << '\n';
} catch (const oribi::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
