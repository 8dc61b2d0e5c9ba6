// Part of Oribi's drop-in for easi.
#ifndef ORIBI_EASI_VECTOR_H
#define ORIBI_EASI_VECTOR_H

#include "Matrix.h"

namespace easi {

template <typename T> class Vector : public Matrix<T> {
public:
    Vector() = default;
    Vector(unsigned length) : Matrix<T>(length, 1) {}

    unsigned size() const { return this->rows(); }

    T &operator()(unsigned row) { return Matrix<T>::operator()(row, 0); }
    const T &operator()(unsigned row) const { return Matrix<T>::operator()(row, 0); }
};

} // namespace easi

#endif
