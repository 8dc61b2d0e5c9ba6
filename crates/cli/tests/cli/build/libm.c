#include "f.h"
#include <math.h>
#include <stdio.h>

int main(void) {
    double x[99], y[99], f[99];
    for (int i = 0; i < 99; i++) x[i] = (i - 20) / 7.0, y[i] = i / 13.0;
    if (oribi_f_batch(99, (const double *[]){x, y}, (double *[]){f}) != 0) return 1;
    for (int i = 0; i < 99; i++) {
        double expected = x[i] < 0 ? atan2(y[i], x[i]) : pow(x[i], y[i]) + sin(x[i]) * exp(y[i]);
        if (f[i] != expected || oribi_f(x[i], y[i]) != expected) return 2;
    }
    puts("all is well");
    return 0;
}
