/* Calls the entries of many programs. "programs.h" declares them, and lists them in PROGRAMS.
   For each, standard input has a column for each input. Standard output gets what the batch call
   returns, a column for each output, and a column of scalar results if there is such an entry. */
#include <stdio.h>

typedef int batch_fn(size_t, const double *const *, double *const *);
/* The conventions let a callee ignore further arguments. */
typedef double scalar_fn(double, double, double, double, double, double, double, double, double,
                         double, double, double);
#include "programs.h"

static const struct {
    batch_fn *batch;
    scalar_fn *scalar;
    int inputs, outputs;
} programs[] = {PROGRAMS};

int main(void) {
    static double in[12][POINTS], out[4][POINTS];
    const double *inputs[12];
    double *outputs[4];
    for (int i = 0; i < 12; i++) inputs[i] = in[i], outputs[i % 4] = out[i % 4];
    for (size_t p = 0; p < sizeof programs / sizeof *programs; p++) {
        if (fread(in, sizeof *in, programs[p].inputs, stdin) != (size_t)programs[p].inputs) return 1;
        double outcome = programs[p].batch(POINTS, inputs, outputs);
        fwrite(&outcome, sizeof outcome, 1, stdout);
        fwrite(out, sizeof *out, programs[p].outputs, stdout);
        for (int i = 0; programs[p].scalar && i < POINTS; i++) {
            double result = programs[p].scalar(in[0][i], in[1][i], in[2][i], in[3][i], in[4][i], in[5][i],
                                               in[6][i], in[7][i], in[8][i], in[9][i], in[10][i], in[11][i]);
            fwrite(&result, sizeof result, 1, stdout);
        }
    }
    return 0;
}
