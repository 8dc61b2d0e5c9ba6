// Part of Oribi's drop-in for easi.
#ifndef ORIBI_EASI_QUERY_H
#define ORIBI_EASI_QUERY_H

#include "util/Matrix.h"
#include "util/Vector.h"

namespace easi {

// The points to evaluate: `x(point, input)`, with the inputs in byte order, and `group(point)`.
struct Query {
    Query(unsigned points, unsigned inputs) : group(points), x(points, inputs) {}

    unsigned numPoints() const { return x.rows(); }
    unsigned dimDomain() const { return x.cols(); }

    Vector<int> group;
    Matrix<double> x;
};

} // namespace easi

#endif
