/* The host's data is five arrays of `count` values, one after another. */
static inline void point(const void *data, size_t count, double x, double y, double z, double *result)
{
    const double *sx = data, *sy = sx + count, *sz = sy + count;
    const double *strength = sz + count, *sharpness = strength + count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double dx = x - sx[i], dy = y - sy[i], dz = z - sz[i];
        sum += strength[i] * exp(-(dx * dx + dy * dy + dz * dz) * sharpness[i]);
    }
    result[0] = sum;
}
