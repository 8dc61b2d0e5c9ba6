static inline void point(const void *data, size_t count, double level, double k, double *result)
{
    double load = level * level * level * (level * level * level), s = load;
    for (;;) {
        double s4 = s * s * (s * s);
        double step = (s + k * s4 * s - load) / (1 + 5 * k * s4);
        s -= step;
        if (fabs(step) <= 1e-12 * s) break;
    }
    result[0] = s;
}
