/* Particles drift around a ring of ranks, so the sizes of messages follow the computation.
   Usage: particles COUNT STEPS */
#include <math.h>
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int count = atoi(argv[1]), room = count * ranks;
    double *x = malloc(room * sizeof *x), *out = malloc(room * sizeof *out);
    for (int i = 0; i < count; i++) x[i] = fabs(sin(i + rank)); /* goes */

    for (int step = 0; step < atoi(argv[2]); step++) {
        int staying = 0, leaving = 0, arriving;
        for (int i = 0; i < count; i++) {
            double moved = x[i] + 0.2 + 0.1 * rank; /* goes */
            if (moved < 1) x[staying++] = moved;
            else out[leaving++] = moved - 1;
        }
        MPI_Status status;
        MPI_Sendrecv(out, leaving, MPI_DOUBLE, (rank + 1) % ranks, step,
                     x + staying, room, MPI_DOUBLE, (rank + ranks - 1) % ranks, step, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_DOUBLE, &arriving);
        count = staying + arriving;
    }

    int *counts = rank == 0 ? malloc(ranks * sizeof(int)) : NULL, *offsets = calloc(ranks, sizeof(int));
    MPI_Gather(&count, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int peer = 1; rank == 0 && peer < ranks; peer++) offsets[peer] = offsets[peer - 1] + counts[peer - 1];
    MPI_Gatherv(x, count, MPI_DOUBLE, out, counts, offsets, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
