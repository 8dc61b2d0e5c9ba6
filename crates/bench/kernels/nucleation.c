#include <math.h>

double nucleation(double x, double z)
{
    double dx = x - 1500.0;
    double dz = z + 9000.0;
    double r2 = dx * dx + dz * dz;
    double rad2 = 5050.0 * 5050.0;
    double bump = 0.0;
    if (r2 < rad2) {
        bump = exp(r2 / (r2 - rad2));
    }
    double taper = 0.5 * (1.0 + tanh((z + 15000.0) / 2500.0));
    return 18.5 * bump + 3.0 * taper;
}
