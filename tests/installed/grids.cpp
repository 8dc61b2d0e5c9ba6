// oribi.hpp: grids in memory.
#include <oribi.hpp>

#include "check.h"

int main() {
    const auto kernel = oribi::Kernel::compile("grid g(x, y); f(x, y) { return g(x, y); }");
    const std::vector<std::vector<double>> axes = {{0, 100}, {50, 10, 0}};
    const std::vector<double> rows = {50, 10, 0, 250, 210, 200};
    const auto by_rows = kernel.with_grid("g", axes, rows);
    CHECK(by_rows(25, 30) == 80 && by_rows.grid_bytes() == 0 && by_rows.grid_reads() == 0);
    THROWS(by_rows(-1, 30), "outside the grid `g`");

    const float columns[] = {50, 250, 10, 210, 0, 200};
    CHECK(kernel.with_grid("g", axes, columns, {sizeof(float), 2 * sizeof(float)})(25, 30) == 80);
    THROWS((void)kernel.with_grid("g", {{0, 1}, {0, 1}}, rows), "6 values for 4 nodes");
    THROWS((void)kernel.with_grid("g", axes, columns, {4}), "a stride for each axis");
}
