#define _GNU_SOURCE
#include "model.h"
#include "model.h"
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define CHECK(test) ((test) ? (void)0 : (printf("line %d: %s\n", __LINE__, #test), exit(1)))
#define IN(...) (const double *[]){__VA_ARGS__}
#define OUT(...) (double *[]){__VA_ARGS__}

static const double curve[1000] = {
#include "curve.inc"
};

static void values(void) {
    static double x[1000], y[1000];
    for (int i = 0; i < 1000; i++) x[i] = i / 64.0;
    CHECK(oribi_curve_batch(1000, IN(x), OUT(y)) == 0);
    for (int i = 0; i < 1000; i++) CHECK(y[i] == curve[i] && oribi_curve(x[i]) == curve[i]);
    CHECK(oribi_answer() == 42 && oribi_answer_batch(3, NULL, OUT(y)) == 0 && y[2] == 42);
    CHECK(oribi_many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) == 391);
    CHECK(oribi_step(0) == 12.5 && oribi_step(2) == 260);
}

static void layouts(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory + page, page, PROT_NONE) == 0);
    for (int n = 0; n < 70; n++) {
        double *x = (double *)(memory + page) - n;
        for (int i = -1; i < n; i++) x[i] = i / 64.0;
        CHECK(oribi_curve_batch(n, IN(x), OUT(x)) == 0 && x[-1] == -1 / 64.0);
        for (int i = 0; i < n; i++) CHECK(x[i] == curve[i]);
    }
    CHECK(oribi_curve_batch(0, NULL, NULL) == 0);
    double a[] = {5, 6, 1, 2};
    CHECK(oribi_polar_batch(2, IN(a, a + 2), OUT(a + 2, a)) == 0);
    CHECK(a[0] == 4 && a[1] == 4 && a[2] == 6 && a[3] == 8);
    CHECK(oribi_curve_batch(3, IN(a), OUT(a + 1)) == 3 && oribi_curve_batch(3, IN(a + 1), OUT(a)) == 3);
    CHECK(a[0] == 4 && a[1] == 4);
}

static void failures(void) {
    for (int bad = 0; bad < 67; bad++) {
        double x[67] = {0}, y[67];
        x[bad] = 3;
        CHECK(oribi_step_batch(67, IN(x), OUT(y)) == 1);
        for (int i = 0; i < 67; i++) CHECK(i == bad ? isnan(y[i]) : y[i] == 12.5);
        CHECK(oribi_halvings_batch(67, IN(x), OUT(y)) == 0 && y[bad] == 2);
        x[bad] = INFINITY;
        CHECK(oribi_halvings_batch(67, IN(x), OUT(y)) == 2);
    }
    CHECK(isnan(oribi_step(3)) && isnan(oribi_halvings(INFINITY)));
}

static void flush_to_zero(void) {
#if defined __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined __aarch64__
    __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24);
#endif
}

static void floating_point_state(void) {
    double a[] = {6, 1, 0}, b[] = {3, 0, 0}, x[] = {3e-308, 1e-310, 1000}, at[] = {5 / 64.0};
    double ratios[3], tiny[3], value;
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    flush_to_zero();
    /* Most Arm processors cannot trap. */
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    int traps = fegetexcept();
    CHECK(oribi_ratio_batch(3, IN(a, b), OUT(ratios)) == 0);
    CHECK(oribi_tiny_batch(3, IN(x), OUT(tiny)) == 0);
    CHECK(oribi_curve_batch(1, IN(at), OUT(&value)) == 0);
    CHECK(oribi_halvings_batch(1, IN(tiny + 2), OUT(x)) == 2);
    CHECK(!fetestexcept(FE_ALL_EXCEPT) && fegetround() == FE_UPWARD && fegetexcept() == traps);
    CHECK(oribi_ratio(1, 0) == 0 && oribi_ratio(0, 0) == 0);
    fesetenv(FE_DFL_ENV);
    CHECK(ratios[0] == 2 && ratios[1] == 0 && ratios[2] == 0 && value == curve[5]);
    CHECK(tiny[0] == 3e-308 && tiny[1] == 1e-310 && isinf(tiny[2]));
}

int main(void) {
    values();
    layouts();
    failures();
    floating_point_state();
    puts("all is well");
    return 0;
}
