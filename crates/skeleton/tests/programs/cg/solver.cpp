#include <solver.hpp>

void Helmholtz::apply(Vector<double> &x, Vector<double> &y) const {
    team_.exchange(x);
    for (int i = 0; i < x.size(); i++) y[i] = (2 + shift_) * x[i] - x[i - 1] - x[i + 1]; // goes
}

namespace {

template <class T> T dot(const Team &team, const Vector<T> &x, const Vector<T> &y) {
    T part = 0;
    for (int i = 0; i < x.size(); i++) part += x[i] * y[i]; // goes
    return team.sum(part);
}

} // namespace

int solve(const Team &team, const Operator &a, const Vector<double> &b, Vector<double> &x) {
    Vector<double> r(b), p(b), q(b.size());
    double norm = dot(team, r, r);
    const double goal = TOLERANCE * TOLERANCE * norm;
    for (int iteration = 1; iteration <= 500; iteration++) {
        a.apply(p, q);
        const double step = norm / dot(team, p, q), old_norm = norm;
        x.combine(1, step, p);
        r.combine(1, -step, q);
        norm = dot(team, r, r);
        if (norm < goal) return iteration;
        p.combine(norm / old_norm, 1, r);
    }
    return -1;
}
