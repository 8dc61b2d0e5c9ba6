/* This program's mmap and mprotect take the place of libc's, and deny executable memory as a
   hardened system does. */
#include "check.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int denials;

static int is_denied(int rights) {
    CHECK(!(rights & PROT_EXEC) || !(rights & PROT_WRITE));
    if (!(rights & PROT_EXEC)) return 0;
    denials++;
    errno = EACCES;
    return 1;
}

int mprotect(void *start, size_t size, int rights) {
    return is_denied(rights) ? -1 : syscall(SYS_mprotect, start, size, rights);
}

void *mmap(void *start, size_t size, int rights, int flags, int file, off_t offset) {
    if (is_denied(rights)) return MAP_FAILED;
    return (void *)syscall(SYS_mmap, start, size, rights, flags, file, offset);
}

int main(int argc, char **argv) {
    oribi_kernel *kernel = compile("f(x) { return exp(x) + 2; }", NULL);
    fn1 f = (fn1)oribi_scalar(kernel);
    CHECK(at(kernel, 0) == 3 && fabs(at(kernel, 1) - 4.718281828459045) < 1e-15);
    CHECK(f && f(1) == at(kernel, 1));
    CHECK(argc == 2 && SAME(oribi_isa(kernel), "interp"));
    CHECK(SAME(argv[1], "interp") || (denials > 0 && strstr(oribi_fallback(kernel), "executable")));
    oribi_free(kernel);
    return 0;
}
