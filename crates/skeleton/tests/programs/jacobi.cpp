// Jacobi relaxation on a Cartesian grid of ranks, until it changes little.
// Usage: jacobi SIZE LIMIT
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

using std::cout;

class Tile {
public:
    Tile(int n, MPI_Comm grid) : n_(n), grid_(grid), u_((n + 2) * (n + 2), 1.0), next_(u_.size(), 1.0) {
        MPI_Type_vector(n, 1, n + 2, MPI_DOUBLE, &column_);
        MPI_Type_commit(&column_);
        for (int axis = 0; axis < 2; axis++) MPI_Cart_shift(grid, axis, 1, &before_[axis], &after_[axis]);
        for (int i = 0; i < n + 2; i++) at(i, 0) = next_[i * (n + 2)] = 2; // goes
    }
    ~Tile() { MPI_Type_free(&column_); }

    void exchange() {
        std::vector<MPI_Request> requests(8);
        MPI_Irecv(&at(0, 1), n_, MPI_DOUBLE, before_[0], 0, grid_, &requests[0]);
        MPI_Irecv(&at(n_ + 1, 1), n_, MPI_DOUBLE, after_[0], 1, grid_, &requests[1]);
        MPI_Irecv(&at(1, 0), 1, column_, before_[1], 2, grid_, &requests[2]);
        MPI_Irecv(&at(1, n_ + 1), 1, column_, after_[1], 3, grid_, &requests[3]);
        MPI_Isend(&at(n_, 1), n_, MPI_DOUBLE, after_[0], 0, grid_, &requests[4]);
        MPI_Isend(&at(1, 1), n_, MPI_DOUBLE, before_[0], 1, grid_, &requests[5]);
        MPI_Isend(&at(1, n_), 1, column_, after_[1], 2, grid_, &requests[6]);
        MPI_Isend(&at(1, 1), 1, column_, before_[1], 3, grid_, &requests[7]);
        MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
    }

    double sweep() {
        double change = 0;
        for (int i = 1; i <= n_; i++) {
            for (int j = 1; j <= n_; j++) {
                double mean = 0.25 * (at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1)); // goes
                change = std::max(change, std::abs(mean - at(i, j)));
                next_[i * (n_ + 2) + j] = mean;
            }
        }
        std::swap(u_, next_);
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, grid_);
        return change;
    }

private:
    double &at(int i, int j) { return u_[i * (n_ + 2) + j]; }

    int n_;
    MPI_Comm grid_;
    MPI_Datatype column_;
    std::array<int, 2> before_, after_;
    std::vector<double> u_, next_;
};

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int ranks, sides[2] = {0, 0}, periodic[2] = {0, 0};
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, sides);
    MPI_Comm grid;
    MPI_Cart_create(MPI_COMM_WORLD, 2, sides, periodic, 0, &grid);
    const int limit = std::stoi(argv[2]);
    for (int round = 0; round < 2; round++) {
        Tile tile(std::stoi(argv[1]), grid);
        int iteration = 0;
        do {
            tile.exchange();
        } while (!(tile.sweep() < 0.01) && ++iteration < limit);
        cout << iteration << " iterations" << std::endl; // goes
    }
    MPI_Finalize();
}
