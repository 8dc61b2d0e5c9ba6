/* A master hands rows of the Mandelbrot set to whichever worker answers first.
   Usage: workers WIDTH ROWS */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { TASK = 1, RESULT, STOP };

typedef struct {
    int row, width;
    double y;
} Task;

static int escape_time(double x, double y) {
    double a = 0, b = 0;
    for (int step = 0; step < 200; step++) {
        double next = a * a - b * b + x; /* goes */
        b = 2 * a * b + y;
        a = next;
        if (a * a + b * b > 4) return step;
    }
    return 200;
}

static void master(int width, int rows, int ranks) {
    int *line = malloc(sizeof(int) * (width + rows)), sent = 0, busy = 0;
    long total = 0;
    for (int worker = 1; busy > 0 || worker < ranks; worker++) {
        int idle = worker;
        if (worker >= ranks) {
            MPI_Status status;
            int count;
            MPI_Probe(MPI_ANY_SOURCE, RESULT, MPI_COMM_WORLD, &status);
            MPI_Get_count(&status, MPI_INT, &count);
            idle = status.MPI_SOURCE; /* stays */
            MPI_Recv(line, count, MPI_INT, idle, RESULT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            for (int i = 0; i < count; i++) total += line[i]; /* goes */
            busy--;
        }
        if (sent == rows) {
            MPI_Send(NULL, 0, MPI_BYTE, idle, STOP, MPI_COMM_WORLD);
            continue;
        }
        Task task = {sent, width + sent, 2.0 * sent / rows - 1}; /* stays */
        MPI_Send(&task, sizeof task, MPI_BYTE, idle, TASK, MPI_COMM_WORLD);
        sent++;
        busy++;
    }
    printf("%ld steps\n", total);
    free(line);
}

static void worker(void) {
    for (;;) {
        Task task;
        MPI_Status status;
        MPI_Recv(&task, sizeof task, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == STOP) break; /* stays */
        int *line = malloc(sizeof(int) * task.width);
        for (int i = 0; i < task.width; i++) line[i] = escape_time(3.0 * i / task.width - 2, task.y); /* goes */
        MPI_Send(line, task.width, MPI_INT, 0, RESULT, MPI_COMM_WORLD);
        free(line);
    }
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0) master(atoi(argv[1]), atoi(argv[2]), ranks);
    else worker();
    MPI_Finalize();
    return 0;
}
