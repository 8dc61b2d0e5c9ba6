/* Params, arrays, host functions, faults and specialising. */
#include "check.h"

#include <math.h>

#define REFUSED(call, words) CHECK(!(call) && strstr(oribi_error(), words))

/* Replaces a kernel by one that was made from it. */
static void replace(oribi_kernel **kernel, oribi_kernel *by) {
    CHECK(by);
    oribi_free(*kernel);
    *kernel = by;
}

static void params(void) {
    oribi_kernel *kernel = compile("param t = 1, unused; param int n; f(x) { return t * x + n; }", NULL);
    CHECK(oribi_declaration_count(kernel) == 2 && SAME(oribi_declaration_name(kernel, 1), "n"));
    REFUSED(oribi_scalar(kernel), "nothing is bound to `param int n`");
    replace(&kernel, oribi_bind_param(kernel, "n", 100));
    oribi_kernel *later = oribi_bind_param(kernel, "t", 5);
    CHECK(at(later, 2) == 110 && at(kernel, 2) == 102);
    REFUSED(oribi_bind_param(kernel, "n", 0.5), "a whole number");
    REFUSED(oribi_bind_param(kernel, "T", 0), "did you mean `t`?");
    REFUSED(oribi_bind_param(kernel, NULL, 0), "the name is NULL");
    REFUSED(oribi_bind_param(NULL, "t", 0), "the kernel is NULL");
    oribi_free(kernel);
    CHECK(((fn1)oribi_scalar(later))(3) == 115);
    oribi_free(later);
}

static void arrays(void) {
    oribi_kernel *kernel = compile("param a[], b[][2], c[][][]; f(int i) { return a[i] + b[i][1] + c[1][i][2]; }", NULL);
    double values[12];
    for (int i = 0; i < 12; i++) values[i] = 1 << i;
    const size_t shape[] = {2, 2, 3};
    replace(&kernel, oribi_bind_array(kernel, "a", values, 1, shape));
    replace(&kernel, oribi_bind_array(kernel, "b", values, 2, shape));
    replace(&kernel, oribi_bind_array(kernel, "c", values, 3, shape));
    CHECK(at(kernel, 1) == 2 + 8 + 2048);
    values[11] = 0;
    CHECK(at(kernel, 1) == 2 + 8);
    REFUSED(oribi_bind_array(kernel, "b", values, 2, shape + 1), "the shape [2, 3]");
    REFUSED(oribi_bind_array(kernel, "a", NULL, 1, shape), "is null");
    REFUSED(oribi_bind_array(kernel, "a", values, 1, NULL), "the shape is NULL");
    REFUSED(oribi_bind_array(kernel, "a", values, 99, shape), "99 dimensions");
    oribi_free(kernel);
}

typedef struct { int points, releases; } Counts;

static double difference(void *user, const double *args) {
    ((Counts *)user)->points++;
    return args[0] - args[1];
}

static const char *differences(void *user, size_t n, const double *args, double *results) {
    ((Counts *)user)->points += (int)n;
    for (size_t i = 0; i < n; i++) {
        if (args[i] > 100) return "beyond the mesh";
        results[i] = args[i] - args[n + i];
    }
    return NULL;
}

static void release(void *user) { ((Counts *)user)->releases++; }

static void functions(void) {
    oribi_kernel *kernel = compile("extern g(a, b); f(x) { return x % 2 ? g(x, 10) : 0; }", NULL);
    Counts counts = {0, 0};
    oribi_kernel *bound[] = {oribi_bind_function(kernel, "g", 2, difference, &counts, release),
                             oribi_bind_batch_function(kernel, "g", 2, differences, &counts, release)};
    double x[41], y[41];
    for (int i = 0; i < 41; i++) x[i] = i;
    for (int form = 0; form < 2; form++) {
        counts.points = 0;
        map(bound[form], 41, x, y);
        for (int i = 0; i < 41; i++) CHECK(y[i] == (i % 2 ? i - 10 : 0));
        CHECK(counts.points == 20 && ((fn1)oribi_scalar(bound[form]))(3) == -7);
    }
    CHECK(isnan(((fn1)oribi_scalar(bound[1]))(101)) && strstr(oribi_error(), "`g` failed: beyond the mesh"));
    CHECK(oribi_error_point() == -1 && counts.releases == 0);
    oribi_free(bound[0]);
    oribi_free(bound[1]);
    REFUSED(oribi_bind_function(kernel, "g", 1, difference, &counts, release), "a function of 1 argument");
    REFUSED(oribi_bind_function(kernel, "g", 2, NULL, NULL, NULL), "the function is NULL");
    REFUSED(oribi_bind_batch_function(NULL, "g", 2, differences, &counts, release), "the kernel is NULL");
    CHECK(counts.releases == 4);
    oribi_free(kernel);
}

static void faults_and_options(void) {
    oribi_kernel *kernel = compile("const t[] = {5, 6};\nf(x) { return t[int(x)]; }", NULL);
    double x[] = {0, 2, 1}, y[3], *outputs = y;
    const double *inputs = x;
    CHECK(oribi_eval(kernel, 3, &inputs, &outputs) == ORIBI_FAULT && oribi_error_point() == 1);
    CHECK(y[0] == 5 && isnan(y[1]) && y[2] == 6);
    CHECK(strstr(oribi_error(), ":2:15: error: an index of `t` is out of range, at point 1"));

    replace(&kernel, compile("f(x) {\nwhile (x > 1) x--; return x / 3; }", "iteration_limit=9,precision=f32"));
    CHECK(at(kernel, 10) == 1.0f / 3);
    x[2] = 11;
    CHECK(oribi_eval(kernel, 3, &inputs, &outputs) == 1 && oribi_error_point() == 2);
    CHECK(!oribi_load("missing", NULL, NULL) && oribi_error_point() == -1);
    CHECK(isnan(((fn1)oribi_scalar(kernel))(11)) && strstr(oribi_error(), ":2:1: error: the loop"));
    oribi_free(kernel);
}

static void specialising(void) {
    oribi_kernel *kernel = compile("param a = 2, b = 3, w[]; f(t, x) { return a * t + b * w[int(x)]; }", NULL);
    double w[] = {10, 20};
    const size_t length = 2;
    REFUSED(oribi_specialise(kernel, "a,w"), "nothing is bound to it");
    replace(&kernel, oribi_bind_array(kernel, "w", w, 1, &length));
    replace(&kernel, oribi_specialise(kernel, "a, w"));
    replace(&kernel, oribi_specialise_input(kernel, "t", 0.5));
    replace(&kernel, oribi_bind_param(kernel, "b", 4));
    w[1] = 0;
    CHECK(oribi_input_count(kernel) == 1 && at(kernel, 1) == 81);
    replace(&kernel, oribi_specialise(kernel, NULL));
    CHECK(oribi_declaration_count(kernel) == 0 && ((fn1)oribi_scalar(kernel))(0) == 41);
    REFUSED(oribi_bind_param(kernel, "b", 1), "`b` is fixed");
    CHECK(isnan(((fn1)oribi_scalar(kernel))(2)) && strstr(oribi_error(), "out of range"));
    oribi_free(kernel);
}

int main(void) {
    params();
    arrays();
    functions();
    faults_and_options();
    specialising();
    return 0;
}
