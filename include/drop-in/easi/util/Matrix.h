// Part of Oribi's drop-in for easi.
#ifndef ORIBI_EASI_MATRIX_H
#define ORIBI_EASI_MATRIX_H

#include "Storage.h"

#include <cassert>

namespace easi {

// Stored column by column, and zero at first. A copy has elements of its own.
template <typename T> class Matrix {
public:
    Matrix() = default;
    Matrix(unsigned rows, unsigned cols) : elements_(std::size_t{rows} * cols), rows_(rows), cols_(cols) {}

    // One that has been moved from is empty.
    unsigned rows() const { return elements_.size() == 0 && cols_ != 0 ? 0 : rows_; }
    unsigned cols() const { return cols_; }

    T &operator()(unsigned row, unsigned col) { return elements_.data()[place(row, col)]; }
    const T &operator()(unsigned row, unsigned col) const { return data()[place(row, col)]; }
    const T *data() const { return elements_.data(); }

private:
    std::size_t place(unsigned row, unsigned col) const {
        assert(row < rows() && col < cols());
        return row + std::size_t{rows_} * col;
    }

    detail::Storage<T, 4> elements_;
    unsigned rows_ = 0, cols_ = 0;
};

} // namespace easi

#endif
