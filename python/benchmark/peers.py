"""The kernels of crates/bench/kernels, as users of NumPy, numexpr and Numba would write them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

Forms = dict[str, Callable[..., Any]]


def with_selects(m: Any) -> Forms:
    """Without branches, in the functions of the namespace `m`."""

    def hypotenuse(a: Any, b: Any) -> Any:
        return m.sqrt(a**2 + b**2)

    def dam(x: Any, y: Any) -> Any:
        return m.where(m.sqrt((x - 12.5) ** 2 + (y + 7.5) ** 2) <= 30.0, 4.25, 1.5)

    def layers(depth: Any) -> Any:
        speed = 7750.0 + 0.012 * (depth - 24000.0)
        speed = m.where(depth < 24000.0, 6400.0 + 0.052 * (depth - 18000.0), speed)
        speed = m.where(depth < 18000.0, 6050.0 + 0.046 * (depth - 13000.0), speed)
        speed = m.where(depth < 13000.0, 5620.0 + 0.085 * (depth - 9000.0), speed)
        speed = m.where(depth < 9000.0, 4900.0 + 0.17 * (depth - 5500.0), speed)
        speed = m.where(depth < 5500.0, 3550.0 + 0.41 * (depth - 2500.0), speed)
        return m.where(depth < 2500.0, 1800.0 + 0.64 * depth, speed)

    def nucleation(x: Any, z: Any) -> Any:
        r2 = (x - 1500.0) ** 2 + (z + 9000.0) ** 2
        bump = m.where(r2 < 5050.0**2, m.exp(r2 / (r2 - 5050.0**2)), 0.0)
        return 18.5 * bump + 1.5 * (1.0 + m.tanh((z + 15000.0) / 2500.0))

    def waves(x: Any, y: Any, t: Any) -> Any:
        r2 = x * x + y * y + 0.25
        carrier = m.sin(1.7 * x - 2.3 * t) * m.cos(3.0 * m.arctan2(y, x) + 0.6 * y)
        return carrier * m.exp(-0.35 * t - 0.01 * r2) + r2 ** (0.05 * t - 0.75) * m.log(1.0 + r2)

    def stress(exx: Any, ezz: Any, exz: Any, depth: Any) -> Any:
        mu = m.minimum(12000.0 + 1.9 * depth, 34000.0)
        lam = 1.15 * mu + 850.0
        load = 0.0265 * depth
        pore = m.minimum(0.0098 * depth, 0.6 * load)
        vol = exx + ezz
        sxx = lam * vol + 2.0 * mu * exx - 0.8 * load
        szz = lam * vol + 2.0 * mu * ezz - load
        sxz = 2.0 * mu * exz
        mean, dev = 0.5 * (sxx + szz), 0.5 * (sxx - szz)
        tau = m.sqrt(dev * dev + sxz * sxz)
        limit = m.maximum(4.5 - 0.55 * (mean + pore), 0.5)
        scale = m.where(tau > limit, 0.15 + 0.85 * limit / tau, 1.0)
        shear = scale * (0.5 * sxz - 0.866 * dev)
        normal = mean + pore + scale * (0.5 * dev + 0.866 * sxz)
        weakened = m.maximum(0.62 - 0.00003 * (depth - 11000.0), 0.4)
        friction = m.where((depth > 11000.0) & (vol < 0.0), weakened, 0.62)
        return m.where(normal > 0.0, 0.1 * shear - 0.02 * normal, m.abs(shear) + friction * normal)

    return {each.__name__: each for each in (hypotenuse, dam, layers, nucleation, waves, stress)}


def with_branches() -> Forms:
    """For Numba, the kernels in which a branch can skip costly work."""

    def nucleation(x: float, z: float) -> float:
        r2 = (x - 1500.0) ** 2 + (z + 9000.0) ** 2
        bump = math.exp(r2 / (r2 - 5050.0**2)) if r2 < 5050.0**2 else 0.0
        return 18.5 * bump + 1.5 * (1.0 + math.tanh((z + 15000.0) / 2500.0))

    return {"nucleation": nucleation}
