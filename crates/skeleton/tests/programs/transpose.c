/* Transposes a matrix that is spread by rows, alternately by pairs and by a collective.
   Usage: transpose ORDER ITERATIONS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct matrix {
    int order, rows, first;
    double *values;
};

static int first_row(int order, int rank, int ranks) { return (int)((long)order * rank / ranks); }

static void create(struct matrix *m, int order, int rank, int ranks) {
    m->order = order;
    m->first = first_row(order, rank, ranks);
    m->rows = first_row(order, rank + 1, ranks) - m->first;
    m->values = malloc(sizeof *m->values * m->rows * order); /* goes */
}

int main(int argc, char **argv) {
    int rank, ranks, i, j, peer, iteration;
    struct matrix a, b;
    MPI_Comm half;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    create(&a, atoi(argv[1]), rank, ranks);
    create(&b, a.order, rank, ranks);

    int *counts = malloc(ranks * sizeof(int)), *offsets = malloc(ranks * sizeof(int));
    for (peer = 0; peer < ranks; peer++) {
        offsets[peer] = a.rows * first_row(a.order, peer, ranks); /* stays */
        counts[peer] = a.rows * first_row(a.order, peer + 1, ranks) - offsets[peer];
    }
    double *out = malloc(sizeof(double) * a.rows * a.order), *in = malloc(sizeof(double) * a.rows * a.order);
    for (i = 0; i < a.rows; i++)
        for (j = 0; j < a.order; j++) a.values[i * a.order + j] = (a.first + i) * 1000.0 + j; /* goes */

    for (iteration = 0; iteration < atoi(argv[2]); iteration++) {
        for (j = 0; j < a.order; j++) /* goes */
            for (i = 0; i < a.rows; i++) out[j * a.rows + i] = a.values[i * a.order + j];
        if (iteration % 2) {
            MPI_Alltoallv(out, counts, offsets, MPI_DOUBLE, in, counts, offsets, MPI_DOUBLE, MPI_COMM_WORLD);
        } else {
            for (i = 0; i < ranks; i++) { /* stays */
                int to = (rank + i) % ranks, from = (rank - i + ranks) % ranks;
                MPI_Request request;
                MPI_Irecv(in + offsets[from], counts[from], MPI_DOUBLE, from, i, MPI_COMM_WORLD, &request);
                MPI_Send(out + offsets[to], counts[to], MPI_DOUBLE, to, i, MPI_COMM_WORLD);
                MPI_Wait(&request, MPI_STATUS_IGNORE);
            }
        }
        for (peer = 0; peer < ranks; peer++) {
            int width = counts[peer] / b.rows;
            for (i = 0; i < b.rows; i++)
                memcpy(b.values + i * b.order + offsets[peer] / b.rows, in + offsets[peer] + i * width, width * sizeof(double)); /* goes */
        }
    }

    double sum = 0, total;
    for (i = 0; i < b.rows * b.order; i++) sum += b.values[i]; /* goes */
    MPI_Reduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, 0, half);
    if (rank >= ranks - 2) printf("sum %g\n", total);
    MPI_Comm_free(&half);
    free(counts);
    free(offsets);
    MPI_Finalize();
    return 0;
}
