/* What each rank needs for itself of the C library, which all ranks share. The linker sends the
   skeleton's calls here. */
#include <getopt.h>
#include <setjmp.h>
#include <stdlib.h>

int main(int argc, char **argv);
int __real_getopt(int argc, char *const *argv, const char *options);
int __real_getopt_long(int argc, char *const *argv, const char *options, const struct option *names, int *index);

static jmp_buf end;
static int status, has_options;
static struct random_data generator;
static char generator_state[128];

int oribi_start_rank(int argc, char **argv) {
    initstate_r(1, generator_state, sizeof generator_state, &generator);
    return setjmp(end) ? status : main(argc, argv);
}

/* The real one would end the whole simulation. */
void __wrap_exit(int code) {
    status = code;
    longjmp(end, 1);
}

static void start_options(void) {
    if (!has_options++) optind = 0;
}

int __wrap_getopt(int argc, char *const *argv, const char *options) {
    start_options();
    return __real_getopt(argc, argv, options);
}

int __wrap_getopt_long(int argc, char *const *argv, const char *options, const struct option *names, int *index) {
    start_options();
    return __real_getopt_long(argc, argv, options, names, index);
}

int __wrap_rand(void) {
    int32_t value;
    random_r(&generator, &value);
    return value;
}

void __wrap_srand(unsigned seed) { srandom_r(seed, &generator); }
