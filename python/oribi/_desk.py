"""Shows what a kernel does: its ranges, the way of one point, and pictures."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._binding import unmasked
from ._native import Kernel

_BLOCK_POINTS = 1 << 16


@dataclass(frozen=True, repr=False)
class Report:
    """What `check` has found. It prints as a table, with the places of any trouble."""

    points: int
    failed: int
    """The points that have no value: no component accepts them, or they meet a fault."""
    ranges: dict[str, tuple[float, float] | None]
    """The least and the greatest finite value of each output, if it has any."""
    nan: dict[str, int]
    infinite: dict[str, int]
    _text: str

    @property
    def ok(self) -> bool:
        """Whether no point has failed, and no output is NaN."""
        return not self.failed and not any(self.nan.values())

    def __repr__(self) -> str:
        return self._text


class Picture:
    """What `plot` has drawn. A notebook shows it."""

    def __init__(self, drawing: _native.Drawing, is_log: bool = False) -> None:
        self._drawing = drawing
        self._is_log = is_log

    def log(self) -> Picture:
        """The same picture, with the outputs on logarithmic scales."""
        return Picture(self._drawing, True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file whose name ends in .png or .svg."""
        Path(path).write_bytes(self._drawing.draw(os.fsdecode(path), self._is_log))

    def _repr_png_(self) -> bytes:
        return self._drawing.draw("picture.png", self._is_log)


Report.__module__ = Picture.__module__ = "oribi"


def check(kernel: Kernel, /, **inputs: ArrayLike) -> Report:
    """Find each output's range over some points, and where it is NaN, infinite or without a value.

    The inputs are broadcast against each other, as in a call.
    """
    given = _native.in_order(kernel, inputs)
    arrays = np.broadcast_arrays(*map(unmasked, given, kernel.inputs))
    points = arrays[0].size if arrays else 1

    def blocks() -> Iterator[tuple[int, list[NDArray[np.float64]]]]:
        for start in range(0, points, _BLOCK_POINTS):
            end = min(start + _BLOCK_POINTS, points)
            yield end - start, [np.asarray(array.flat[start:end], np.float64) for array in arrays]

    text, failed, summaries = _native.survey(kernel, blocks())
    named = dict(zip(kernel.outputs, summaries))
    return Report(
        points,
        failed,
        {name: summary[0] for name, summary in named.items()},
        {name: summary[1] for name, summary in named.items()},
        {name: summary[2] for name, summary in named.items()},
        text,
    )


def explain(kernel: Kernel, /, **point: float) -> str:
    """Tell the components and branches that a point goes through, and where a NaN first arose."""
    return _native.explain(kernel, _native.in_order(kernel, point))


def plot(kernel: Kernel, /, **axes: float | tuple[float, float, int]) -> Picture:
    """Draw a profile or a slice, with a panel for each output.

    One or two inputs are `(first, last, count)`, and the first of them runs from left to right. The
    others are numbers.
    """
    _native.in_order(kernel, axes)
    numbered = [(kernel.inputs.index(name), _values(name, axis)) for name, axis in axes.items()]
    return Picture(_native.Drawing(kernel, numbered))


def _values(name: str, axis: Any) -> list[float]:
    if np.ndim(axis) == 0:
        return [float(axis)]
    if not isinstance(axis, tuple) or len(axis) != 3:
        raise TypeError(f"`{name}` must be a number, or a tuple (first, last, count)")
    if not 1 <= axis[2] <= _native.Drawing.MAX_POINTS:
        raise ValueError(f"the count of `{name}` must be from 1 to {_native.Drawing.MAX_POINTS}")
    return [float(value) for value in np.linspace(*axis)]
