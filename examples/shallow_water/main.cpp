// A shallow-water solver that takes its scenario from a file, so that a new one needs no rebuild.
//
//   shallow_water run FILE       simulates the scenario
//   shallow_water compare FILE   sets it beside the compiled-in radial dam break, as the ImpalaJIT thesis
//                                does: the solutions, and the time to initialise 4000 x 4000 cells
#include "basin.hpp"

#include <oribi.hpp>

#include <cstdio>
#include <ctime>
#include <numeric>
#include <stdexcept>
#include <string>

namespace {

constexpr std::size_t simulated_cells = 200, timed_cells = 4000;
constexpr double simulated_seconds = 15;

std::vector<double> centres(const Basin &basin) {
    std::vector<double> x(basin.n);
    for (std::size_t i = 0; i < basin.n; i++) x[i] = basin.centre(i);
    return x;
}

void initialise_from(const std::string &path, Basin &basin) {
    const auto scenario = oribi::Kernel::load(path, "scenario", "outputs=bathymetry:water_height");
    for (const std::string &warning : scenario.warnings()) std::fprintf(stderr, "%s\n", warning.c_str());
    const std::vector<double> x = centres(basin);
    for (std::size_t n = basin.n, row = 0; row < n; row++)
        scenario.eval({x, basin.centre(row)}, {{&basin.b[row * n], n}, {&basin.h[row * n], n}});
}

void initialise_compiled_in(Basin &basin) {
    const std::vector<double> x = centres(basin);
    for (std::size_t n = basin.n, row = 0; row < n; row++) {
        const double dy = basin.centre(row) - 500;
        for (std::size_t i = 0; i < n; i++) {
            basin.b[row * n + i] = 0;
            basin.h[row * n + i] = std::sqrt((x[i] - 500) * (x[i] - 500) + dy * dy) < 100 ? 15 : 10;
        }
    }
}

Basin run(const std::string &path) {
    Basin basin(simulated_cells);
    initialise_from(path, basin);
    const auto is_depth = [](double h) { return std::isfinite(h) && h >= 0; };
    if (!std::all_of(basin.h.begin(), basin.h.end(), is_depth))
        throw std::runtime_error(path + ": water_height must be finite and not negative");
    basin.simulate(simulated_seconds);

    const double volume = std::accumulate(basin.h.begin(), basin.h.end(), 0.0) * std::pow(Basin::width / basin.n, 2);
    double highest = -INFINITY;
    for (std::size_t i = 0; i < basin.h.size(); i++)
        if (basin.h[i] > 0) highest = std::max(highest, basin.b[i] + basin.h[i]);
    std::printf("after %g s: volume %.3g m^3, highest surface %.4f m\n", simulated_seconds, volume, highest);
    return basin;
}

template <class Work> double cpu_milliseconds(Work work) {
    const std::clock_t start = std::clock();
    work();
    return 1e3 * (std::clock() - start) / CLOCKS_PER_SEC;
}

void require_same(bool same) {
    if (!same) throw std::runtime_error("the scenario differs from the compiled-in one");
}

void compare(const std::string &path) {
    const Basin ours = run(path);
    Basin theirs(simulated_cells);
    initialise_compiled_in(theirs);
    theirs.simulate(simulated_seconds);
    require_same(ours.h == theirs.h && ours.hu == theirs.hu && ours.hv == theirs.hv);

    // Both fill the same memory. Oribi's time includes reading and compiling the file.
    Basin large(timed_cells);
    double from_file = INFINITY, compiled_in = INFINITY;
    for (int turn = 0; turn < 20; turn++) {
        compiled_in = std::min(compiled_in, cpu_milliseconds([&] { initialise_compiled_in(large); }));
        from_file = std::min(from_file, cpu_milliseconds([&] { initialise_from(path, large); }));
    }
    Basin reference(timed_cells);
    initialise_compiled_in(reference);
    require_same(large.b == reference.b && large.h == reference.h);

    std::printf("the solutions are identical\n");
    std::printf("initialising %zu x %zu cells: compiled in %.2f ms, Oribi %.2f ms, ratio %.2f\n", timed_cells,
                timed_cells, compiled_in, from_file, from_file / compiled_in);
}

} // namespace

int main(int argc, char **argv) try {
    const std::string command = argc == 3 ? argv[1] : "";
    if (command == "run")
        run(argv[2]);
    else if (command == "compare")
        compare(argv[2]);
    else
        throw std::runtime_error("usage: shallow_water run|compare FILE");
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
