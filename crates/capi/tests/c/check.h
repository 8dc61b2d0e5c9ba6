/* What the test programs share. Their argument is the target that ORIBI_OPTIONS names. */
#include <oribi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                       \
    do {                                                                                       \
        if (!(condition)) {                                                                    \
            fprintf(stderr, "%s:%d: %s\nlast error: %s\n", __FILE__, __LINE__, #condition,     \
                    oribi_error());                                                            \
            exit(1);                                                                           \
        }                                                                                      \
    } while (0)

#define SAME(a, b) (strcmp(a, b) == 0)

typedef double (*fn1)(double);
typedef double (*fn2)(double, double);

static inline oribi_kernel *compile(const char *source, const char *options) {
    oribi_kernel *kernel = oribi_compile(source, NULL, options);
    CHECK(kernel);
    return kernel;
}

/* A batch call of a kernel with one input and one output. */
static inline void map(const oribi_kernel *kernel, size_t n, const double *x, double *y) {
    CHECK(oribi_eval(kernel, n, &x, &y) == 0);
}

static inline double at(const oribi_kernel *kernel, double x) {
    map(kernel, 1, &x, &x);
    return x;
}
