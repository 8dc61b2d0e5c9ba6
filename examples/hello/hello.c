#include <oribi.h>
#include <stdio.h>

int main(void) {
    const double x[] = {0, 15, 30}, y[] = {5, 5, 5};
    double height[3];
    const double *inputs[] = {x, y};
    double *outputs[] = {height};

    oribi_kernel *kernel = oribi_load("dam_break.oribi", "water_height", NULL);
    if (!kernel || oribi_eval(kernel, 3, inputs, outputs) != 0) {
        fprintf(stderr, "%s\n", oribi_error());
        return 1;
    }
    printf("%g %g %g\n", height[0], height[1], height[2]);
    oribi_free(kernel);
    return 0;
}
