/* Jacobi relaxation of Laplace's equation. Each rank holds a square of SIZE by SIZE points.
   Usage: jacobi SIZE ITERATIONS */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(grid, i, j) grid[(size_t)(i) * (n + 2) + (j)]

static double *new_grid(int n) { return malloc(sizeof(double) * (n + 2) * (n + 2)); }

static void exchange(double *u, int n, int up, int down) {
    MPI_Sendrecv(&AT(u, 1, 1), n, MPI_DOUBLE, up, 0, &AT(u, n + 1, 1), n, MPI_DOUBLE, down, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&AT(u, n, 1), n, MPI_DOUBLE, down, 1, &AT(u, 0, 1), n, MPI_DOUBLE, up, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static double sweep(const double *u, double *next, int n) {
    double change = 0;
    for (int i = 1; i <= n; i++) {
        for (int j = 1; j <= n; j++) {
            double mean = 0.25 * (AT(u, i - 1, j) + AT(u, i + 1, j) + AT(u, i, j - 1) + AT(u, i, j + 1)); /* goes */
            change += (mean - AT(u, i, j)) * (mean - AT(u, i, j));
            AT(next, i, j) = mean;
        }
    }
    return change;
}

int main(int argc, char **argv) {
    int rank, ranks, settings[2] = {0, 0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0) {
        if (argc != 3) {
            fprintf(stderr, "usage: jacobi SIZE ITERATIONS\n"); /* stays */
            MPI_Abort(MPI_COMM_WORLD, 2);
        }
        settings[0] = atoi(argv[1]); /* stays */
        settings[1] = atoi(argv[2]);
    }
    MPI_Bcast(settings, 2, MPI_INT, 0, MPI_COMM_WORLD);
    int n = settings[0], iterations = settings[1];
    int up = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int down = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

    double *u = new_grid(n), *next = new_grid(n);
    for (int i = 0; i < n + 2; i++)
        for (int j = 0; j < n + 2; j++)
            AT(u, i, j) = AT(next, i, j) = j == 0 ? 2.0 : 1.0; /* goes */

    double total = 0;
    for (int iteration = 0; iteration < iterations; iteration++) {
        exchange(u, n, up, down);
        double change = sweep(u, next, n);
        MPI_Allreduce(&change, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        double *old = u; /* goes */
        u = next;
        next = old;
    }
    if (rank == 0) printf("last change %g\n", sqrt(total)); /* goes */
    free(u);
    free(next);
    MPI_Finalize();
    return 0;
}
