#include <math.h>

double waves(double x, double y, double t)
{
    double r2 = x * x + y * y + 0.25;
    double angle = atan2(y, x);
    double carrier = sin(1.7 * x - 2.3 * t) * cos(3.0 * angle + 0.6 * y);
    double decay = exp(0.0 - 0.35 * t - 0.01 * r2);
    double spread = pow(r2, 0.05 * t - 0.75);
    return carrier * decay + spread * log(1.0 + r2);
}
