#pragma once

#include <mpi.h>

#include <vector.hpp>

class Team {
public:
    Team(int &argc, char **&argv);
    ~Team();
    double sum(double part) const;
    void exchange(Vector<double> &x) const;
    int rank() const { return rank_; }

private:
    int rank_ = 0, size_ = 1;
};

struct Operator {
    virtual ~Operator() {}
    virtual void apply(Vector<double> &x, Vector<double> &y) const = 0;
};

// Minus the second difference, plus a multiple of the identity.
class Helmholtz : public Operator {
public:
    Helmholtz(const Team &team, double shift) : team_(team), shift_(shift) {}
    void apply(Vector<double> &x, Vector<double> &y) const override;

private:
    const Team &team_;
    double shift_;
};

// Returns the number of iterations.
int solve(const Team &team, const Operator &a, const Vector<double> &b, Vector<double> &x);
