#include "check.h"

#include <locale.h>

int main(void) {
    CHECK(setlocale(LC_ALL, "decimal_comma") && SAME(localeconv()->decimal_point, ","));
    oribi_kernel *kernel = compile("f(x) { return max(1,5) + 0.25*x; }", NULL);
    CHECK(at(kernel, 2) == 5.5);
    oribi_free(kernel);
    return 0;
}
