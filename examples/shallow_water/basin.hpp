// The shallow-water equations in a square basin with walls: first-order finite volumes, split by
// direction, with Rusanov's flux and the hydrostatic reconstruction of Audusse et al. (2004).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

struct Basin {
    static constexpr double width = 1000, gravity = 9.81;

    std::size_t n;
    /// For each of the n x n cells, row by row: the bed's height, the water's depth, and its discharges.
    std::vector<double> b, h, hu, hv;

    explicit Basin(std::size_t cells) : n(cells), b(n * n), h(n * n) {}

    double centre(std::size_t cell) const { return (cell + 0.5) * (width / n); }

    /// Starts from rest.
    void simulate(double seconds) {
        hu.assign(n * n, 0);
        hv.assign(n * n, 0);
        for (double left = seconds; left > 0;) {
            const double step = std::min(left, 0.45 * (width / n) / fastest_wave());
            for (std::size_t row = 0; row < n; row++) sweep(row * n, 1, hu, hv, step);
            for (std::size_t column = 0; column < n; column++) sweep(column, n, hv, hu, step);
            left -= step;
        }
    }

private:
    /// A cell, with its velocities along and across the line that is being swept.
    struct Cell {
        double b, h, along, across;
    };

    /// What crosses an edge. The flux of momentum differs on its two sides where the bed has a step.
    struct Flux {
        double mass, along_before, along_after, across;
    };

    static double velocity(double discharge, double depth) { return depth > 1e-9 ? discharge / depth : 0; }
    static double pressure(double depth) { return 0.5 * gravity * depth * depth; }
    static Cell mirrored(const Cell &cell) { return {cell.b, cell.h, -cell.along, cell.across}; }

    static Flux flux(const Cell &l, const Cell &r) {
        const double bed = std::max(l.b, r.b);
        const double hl = std::max(l.h + l.b - bed, 0.0), hr = std::max(r.h + r.b - bed, 0.0);
        const double speed =
            std::max(std::abs(l.along) + std::sqrt(gravity * hl), std::abs(r.along) + std::sqrt(gravity * hr));
        const auto carry = [&](double ql, double qr) {
            return 0.5 * (ql * l.along + qr * r.along - speed * (qr - ql));
        };
        const double along = carry(hl * l.along, hr * r.along) + 0.5 * (pressure(hl) + pressure(hr));
        return {carry(hl, hr), along + pressure(l.h) - pressure(hl), along + pressure(r.h) - pressure(hr),
                carry(hl * l.across, hr * r.across)};
    }

    double fastest_wave() const {
        double fastest = 0;
        for (std::size_t i = 0; i < n * n; i++) {
            const double flow = velocity(std::max(std::abs(hu[i]), std::abs(hv[i])), h[i]);
            fastest = std::max(fastest, flow + std::sqrt(gravity * h[i]));
        }
        return fastest;
    }

    void sweep(std::size_t first, std::size_t stride, std::vector<double> &along, std::vector<double> &across,
               double step) {
        const auto cell = [&](std::size_t i) {
            return Cell{b[i], h[i], velocity(along[i], h[i]), velocity(across[i], h[i])};
        };
        const double ratio = step / (width / n);
        Flux in = flux(mirrored(cell(first)), cell(first));
        for (std::size_t k = 0, i = first; k < n; k++, i += stride) {
            const Flux out = flux(cell(i), k + 1 < n ? cell(i + stride) : mirrored(cell(i)));
            h[i] -= ratio * (out.mass - in.mass);
            along[i] -= ratio * (out.along_before - in.along_after);
            across[i] -= ratio * (out.across - in.across);
            in = out;
        }
    }
};
