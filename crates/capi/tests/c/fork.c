/* After a fork each process keeps its own code, and the child misses none of the parent's threads. */
#include "check.h"

#include <sys/wait.h>
#include <unistd.h>

enum { POINTS = 200000 };
static double x[POINTS], y[POINTS];

static void expect_factor(const oribi_kernel *kernel, double factor) {
    map(kernel, POINTS, x, y);
    for (int i = 0; i < POINTS; i++) CHECK(y[i] == factor * i);
    CHECK(((fn1)oribi_scalar(kernel))(1) == factor);
}

int main(void) {
    for (int i = 0; i < POINTS; i++) x[i] = i;
    oribi_kernel *inherited = compile("f(x) { return 2 * x; }", "threads=2");
    oribi_kernel *never_run = compile("f(x) { return 7 * x; }", NULL);
    expect_factor(inherited, 2);

    int to_child[2], to_parent[2];
    CHECK(pipe(to_child) == 0 && pipe(to_parent) == 0);
    pid_t child = fork();
    CHECK(child >= 0);
    alarm(120);

    double factor = child ? 3 : 5;
    oribi_kernel *own = compile(child ? "f(x) { return 3 * x; }" : "f(x) { return 5 * x; }", "threads=2");
    expect_factor(own, factor);

    /* Both have compiled before either runs everything again. */
    char signal = 0;
    close(child ? to_parent[1] : to_child[1]);
    CHECK(write(child ? to_child[1] : to_parent[1], &signal, 1) == 1);
    CHECK(read(child ? to_parent[0] : to_child[0], &signal, 1) == 1);
    expect_factor(inherited, 2);
    expect_factor(never_run, 7);
    expect_factor(own, factor);
    oribi_free(inherited);
    oribi_free(never_run);
    oribi_free(own);

    int status = 0;
    CHECK(!child || (waitpid(child, &status, 0) == child && status == 0));
    return 0;
}
