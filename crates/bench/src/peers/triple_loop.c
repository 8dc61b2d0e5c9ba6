/* The plain product, whose sizes are known only at run time. */
#include <string.h>

#define PRODUCT(name, type)                                                                     \
    void name(size_t m, size_t n, size_t k, const type *restrict a, const type *restrict b,     \
              type *restrict c) {                                                               \
        memset(c, 0, m * n * sizeof *c);                                                        \
        for (size_t y = 0; y < m; y++)                                                          \
            for (size_t x = 0; x < n; x++)                                                      \
                for (size_t i = 0; i < k; i++) c[y * n + x] += a[y * k + i] * b[i * n + x];     \
    }

PRODUCT(product_f64, double)
PRODUCT(product_f32, float)
PRODUCT(product_i32, int)
