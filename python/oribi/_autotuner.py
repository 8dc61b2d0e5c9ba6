"""The choice of a version at run time."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Autotuner:
    """Holds versions of a function, and runs each call on the one that suits the goal.

    Errors are measured against `reference`. `settings` is a text such as "sizes=64:4096". Add all versions
    first; after that, threads may call it and change its goal at once.
    """

    def __init__(self, reference: _native.Kernel, settings: str = "") -> None:
        self.reference = reference
        self._tuner = _native.Autotuner(reference, settings)

    def add(self, kernel: _native.Kernel, knobs: Mapping[str, float] | None = None, **figures: float) -> int:
        """Add a version with what is known of it, such as `time=2e-9, error=0`, and return its number."""
        return self._tuner.add(kernel, figures, dict(knobs or {}))

    def add_tuned(self, path: str | os.PathLike[str], *, allow_compiler: bool = False) -> None:
        """Add all versions of a tuning file."""
        self._tuner.add_tuned(os.fsdecode(path), allow_compiler)

    def set_goal(self, goal: str) -> None:
        """State an objective and ranked constraints, as in "minimise time; error <= 1e-4"."""
        self._tuner.set_goal(goal)

    def choice(self, points: int) -> int:
        """The version that a call on so many points would run now."""
        return self._tuner.choice(points)

    def knob(self, version: int, name: str) -> float | None:
        """The value of one of the host's knobs in a version."""
        return self._tuner.knob(version, name)

    def figure(self, version: int, points: int, metric: str) -> float | None:
        """What is now believed of a version, for calls on so many points."""
        return self._tuner.figure(version, points, metric)

    def report(self, version: int, points: int, metric: str, value: float) -> None:
        """Hand in what the host has measured of a version, in a call on so many points."""
        self._tuner.report(version, points, metric, value)

    def __call__(self, /, *args: ArrayLike, **kwargs: ArrayLike) -> Any:
        """As a call of a kernel, without `out`. A masked value counts as NaN."""
        names = self.reference.inputs
        if len(args) > len(names) or set(kwargs) != set(names[len(args) :]):
            raise TypeError(f"{self.reference.name} takes the arguments ({', '.join(names)})")
        given = [*args, *(kwargs[name] for name in names[len(args) :])]
        floats = (np.ma.asarray(value).astype(np.float64, casting="same_kind", copy=False) for value in given)
        arrays = np.broadcast_arrays(*(np.ma.filled(array, np.nan) for array in floats))
        shape = arrays[0].shape if arrays else ()
        columns = [np.require(array, requirements=["C", "A"]).ravel() for array in arrays]
        flat = self._tuner.eval(columns, math.prod(shape))
        results = [result.reshape(shape) if shape else result.item() for result in flat]
        return dict(zip(self.reference.outputs, results)) if self._tuner.gives_dict else results[0]
