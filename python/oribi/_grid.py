"""Gridded data for `Kernel.bind`."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ._binding import unmasked


class Grid:
    """The coordinates along each argument of a `grid`, and `values[i, j, ...]` at their nodes.

    A read-only array of float32 or float64, such as a memory map, is used in place and must not change.
    Any other is copied. Masked values are NaN.
    """

    def __init__(self, axes: Iterable[ArrayLike], values: ArrayLike) -> None:
        self.axes = tuple(np.array(unmasked(axis, "axes")) for axis in axes)
        array = np.asanyarray(values)
        if np.ma.isMaskedArray(array) or array.dtype not in (np.float32, np.float64):
            array = unmasked(array, "values")
        self.values = array.copy(order="K") if array.flags.writeable else array
        self.values.flags.writeable = False


Grid.__module__ = "oribi"
