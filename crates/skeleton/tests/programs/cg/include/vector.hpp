#pragma once

#include <cstddef>

// Numbers that are spread over the ranks, with one ghost at each end.
template <class T> class Vector {
public:
    explicit Vector(int size) : size_(size), values_(new T[size + 2]()) {}
    Vector(const Vector &other) : Vector(other.size_) {
        for (int i = 0; i < size_; i++) (*this)[i] = other[i];
    }
    Vector &operator=(const Vector &) = delete;
    ~Vector() { delete[] values_; }

    int size() const { return size_; }
    T &operator[](int i) { return values_[i + 1]; }
    const T &operator[](int i) const { return values_[i + 1]; }

    void combine(T own, T factor, const Vector &other) {
        for (int i = 0; i < size_; i++) (*this)[i] = own * (*this)[i] + factor * other[i]; // goes
    }

private:
    int size_;
    T *values_;
};
