#include <libtcc.h>
#include <stdio.h>

/* Debian's libtcc is an archive for executables, which expects the C library's variables to lie near
   its code. The linker's --wrap gives it these instead. */
#define NEAR __attribute__((visibility("hidden")))
NEAR FILE *__wrap_stdout, *__wrap_stderr;
NEAR char **__wrap_environ;

void start(FILE *const *out, FILE *const *err)
{
    __wrap_stdout = *out;
    __wrap_stderr = *err;
}

struct import {
    const char *name;
    void *address;
};

/* Sets `*function` to the compiled function, or to NULL. */
TCCState *compile(const char *text, const char *name, const struct import *imports, size_t count, void **function)
{
    TCCState *tcc = tcc_new();
    tcc_set_options(tcc, "-nostdlib");
    tcc_set_output_type(tcc, TCC_OUTPUT_MEMORY);
    int failed = tcc_compile_string(tcc, text) < 0;
    for (size_t i = 0; i < count; i++) tcc_add_symbol(tcc, imports[i].name, imports[i].address);
    failed = failed || tcc_relocate(tcc, TCC_RELOCATE_AUTO) < 0;
    *function = failed ? NULL : tcc_get_symbol(tcc, name);
    return tcc;
}

void release(TCCState *tcc)
{
    tcc_delete(tcc);
}
