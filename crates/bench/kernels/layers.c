#include <math.h>

double layers(double depth)
{
    if (depth < 9000.0) {
        if (depth < 2500.0) {
            return 1800.0 + 0.64 * depth;
        }
        if (depth < 5500.0) {
            return 3550.0 + 0.41 * (depth - 2500.0);
        }
        return 4900.0 + 0.17 * (depth - 5500.0);
    } else {
        if (depth < 18000.0) {
            if (depth < 13000.0) {
                return 5620.0 + 0.085 * (depth - 9000.0);
            }
            return 6050.0 + 0.046 * (depth - 13000.0);
        }
        if (depth < 24000.0) {
            return 6400.0 + 0.052 * (depth - 18000.0);
        }
    }
    return 7750.0 + 0.012 * (depth - 24000.0);
}
