#include <math.h>

double stress(double exx, double ezz, double exz, double depth)
{
    double mu = fmin(12000.0 + 1.9 * depth, 34000.0);
    double lam = 1.15 * mu + 850.0;
    double load = 0.0265 * depth;
    double pore = fmin(0.0098 * depth, 0.6 * load);
    double vol = exx + ezz;
    double sxx = lam * vol + 2.0 * mu * exx - 0.8 * load;
    double szz = lam * vol + 2.0 * mu * ezz - load;
    double sxz = 2.0 * mu * exz;
    double mean = 0.5 * (sxx + szz);
    double dev = 0.5 * (sxx - szz);
    double tau = sqrt(dev * dev + sxz * sxz);
    double limit = fmax(4.5 - 0.55 * (mean + pore), 0.5);
    double scale = 1.0;
    if (tau > limit) {
        scale = 0.15 + 0.85 * limit / tau;
    }
    double shear = scale * (0.5 * sxz - 0.866 * dev);
    double normal = mean + pore + scale * (0.5 * dev + 0.866 * sxz);
    if (normal > 0.0) {
        return 0.1 * shear - 0.02 * normal;
    }
    double friction = 0.62;
    if (depth > 11000.0 && vol < 0.0) {
        friction = fmax(0.62 - 0.00003 * (depth - 11000.0), 0.4);
    }
    return fmax(shear, 0.0 - shear) + friction * normal;
}
