/* Lets `mpicc *.c` link without -lm: the functions that the skeleton still calls find the maths
   library as they run. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *find(const char *name) {
    void *library = dlopen("libm.so.6", RTLD_LAZY), *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "skeleton: cannot find %s: remove oribi_math.c and link with -lm\n", name);
        abort();
    }
    return function;
}

#define FORWARD(result, name, parameters, arguments) \
    result forward_##name parameters __asm__(#name) __attribute__((weak, visibility("hidden"))); \
    result forward_##name parameters { \
        static result(*function) parameters; \
        if (!function) *(void **)&function = find(#name); \
        return function arguments; \
    }

/* Compilers make these out of the others. */
FORWARD(void, sincos, (double a, double *b, double *c), (a, b, c))
FORWARD(void, sincosf, (float a, float *b, float *c), (a, b, c))
