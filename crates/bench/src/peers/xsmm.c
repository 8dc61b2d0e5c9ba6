/* libxsmm, for matrices that lie row by row. It takes them column by column, so A and B change places. */
#include <libxsmm.h>

typedef void (*kernel)(const double *b, const double *a, double *c);

void *fixed_new(int m, int n, int k, const double *a) {
    libxsmm_init();
    return libxsmm_dfsspmdm_create(m, n, k, k, n, n, 1, 0, 0, a);
}

void fixed_run(const void *product, size_t calls, const double *b, double *c) {
    while (calls--) libxsmm_dfsspmdm_execute(product, b, c);
}

void fixed_free(void *product) { libxsmm_dfsspmdm_destroy(product); }

void *dense_new(int m, int n, int k, int ldc) {
    const double alpha = 1, beta = 0;
    const int prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
    return (void *)libxsmm_dmmdispatch(n, m, k, NULL, NULL, &ldc, &alpha, &beta, NULL, &prefetch);
}

void dense_run(const void *product, size_t calls, const double *a, const double *b, double *c) {
    while (calls--) ((kernel)product)(b, a, c);
}
