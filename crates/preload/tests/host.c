/* A program that knows nothing of the library. It prints what must not change. */
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

int main(void) {
    double sum = 0;
    for (int i = 0; i < 1000; i++) {
        double x = 1 + i % 10 + i / 500 * 1e-13;
        sum += exp(x) + pow(x, 0.3) + sin(x) * cos(x);
    }
    printf("%.17g\n", sum);

    volatile double negative = -1, three = 3;
    for (int i = 0; i < 2; i++) {
        errno = 0;
        volatile double result = log(negative);
        printf("%d %d %a\n", isnan(result) != 0, errno == EDOM, log(three));
        fesetround(FE_DOWNWARD);
    }
}
