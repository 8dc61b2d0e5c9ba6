/* The host's data is float[NODES][NODES][NODES][3], with x last. The benchmark defines NODES and STEP. */
static inline int cell(double x, double *fraction)
{
    double steps = fmin(fmax(x / STEP, 0), NODES - 1);
    int i = (int)steps < NODES - 2 ? (int)steps : NODES - 2;
    *fraction = steps - i;
    return i;
}

static inline double mix(double a, double b, double w) { return a + w * (b - a); }

static inline void point(const void *data, size_t count, double x, double y, double z, double *result)
{
    enum { X = 3, Y = X * NODES, Z = Y * NODES };
    double u, v, w;
    const float *node = (const float *)data + (cell(x, &u) * X + cell(y, &v) * Y + cell(z, &w) * Z);
    for (int field = 0; field < 3; field++, node++)
        result[field] = mix(mix(mix(node[0], node[X], u), mix(node[Y], node[Y + X], u), v),
                            mix(mix(node[Z], node[Z + X], u), mix(node[Z + Y], node[Z + Y + X], u), v), w);
}
