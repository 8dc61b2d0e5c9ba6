/* ImpalaJIT's C functions, in C89. The arguments `typo` and `unknown` make it fail. */
#include <impalajit.hh>

#include "../check.h"

#include <string.h>

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    char texts[10][40], *definitions[11];
    impalajit_compiler *handle;
    dasm_gen_func function;
    int i;

    for (i = 0; i < 10; i++) {
        sprintf(texts[i], "f%d(x, y) { return x * %s + %d; }", i, strcmp(mode, "typo") ? "y" : "q", i);
        definitions[i] = texts[i];
    }
    definitions[10] = NULL;
    handle = impalajit_compiler_create_with_function_definitions(definitions);
    impalajit_compiler_compile(handle);
    function = impalajit_compiler_get_function(handle, strcmp(mode, "unknown") ? "f9" : "g");
    impalajit_compiler_close(handle);
    CHECK(function(2.0, 3.0) == 15 && impalajit_compiler_get_parameter_count(handle, "f0") == 2);

    WRITE_FILE("half.impala", "half(x) { return x / 2; }");
    WRITE_FILE("half.conf", "half.impala;");
    handle = impalajit_compiler_create_with_config("half.conf");
    impalajit_compiler_compile(handle);
    CHECK(impalajit_compiler_get_function(handle, "half")(5.0) == 2.5);
    return 0;
}
