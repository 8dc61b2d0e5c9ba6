// Conjugate gradients, to a tolerance. Usage: cg SIZE SHIFT
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "include/solver.hpp"

int main(int argc, char **argv) {
    Team team(argc, argv);
    Vector<double> b(std::atoi(argv[1])), x(b.size());
    for (int i = 0; i < b.size(); i++) b[i] = 1 + (i + team.rank()) % 7; // goes
    std::unique_ptr<Operator> a = std::make_unique<Helmholtz>(team, std::atof(argv[2]));
    int iterations = solve(team, *a, b, x);
    if (team.rank() == 0) std::printf("%d iterations, x[0] = %g\n", iterations, x[0]); // goes
}
