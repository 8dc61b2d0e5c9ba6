#include <math.h>

double dam(double x, double y)
{
    double dx = x - 12.5;
    double dy = y + 7.5;
    if (sqrt(dx * dx + dy * dy) <= 30.0) {
        return 4.25;
    } else {
        return 1.5;
    }
}
