"""Oribi compiles a function, given as text, into vector code that runs on NumPy arrays.

>>> import oribi
>>> speed = oribi.compile("speed(depth) { return 1800 + 0.5 * depth; }")
>>> speed([0, 1000, 2000])
array([1800., 2300., 2800.])
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._autotuner import Autotuner
from ._binding import Batch
from ._desk import Picture, Report, check, explain, plot
from ._errors import (
    BindingError,
    Diagnostic,
    Error,
    FaultError,
    FileError,
    OptionError,
    SourceError,
    SourceWarning,
)
from ._grid import Grid
from ._native import Kernel, __version__

__all__ = [
    "Autotuner",
    "Batch",
    "BindingError",
    "Diagnostic",
    "Error",
    "FaultError",
    "FileError",
    "Grid",
    "Kernel",
    "OptionError",
    "Picture",
    "Report",
    "SourceError",
    "SourceWarning",
    "__version__",
    "check",
    "compile",
    "evaluate_model",
    "explain",
    "load",
    "plot",
]


def compile(text: str, function: str | None = None, **options: object) -> Kernel:
    """Compile a function of a text. `function` may be left out where there is only one.

    The options are those of every interface, such as `isa="avx2"`, `math="fast"`, `threads=4` and
    `outputs=["rho", "mu"]`. One that is left out or None comes from ORIBI_OPTIONS, or has its default.
    """
    return _warn(_native.compile(text, function, _settings(options)))


def load(path: str | os.PathLike[str], function: str | None = None, **options: object) -> Kernel:
    """As `compile`, for the text of a file. One that ends in .yaml or .yml is an easi model."""
    return _warn(_native.load(os.fsdecode(path), function, _settings(options)))


def evaluate_model(
    coordinates: ArrayLike,
    groups: ArrayLike,
    parameters: Iterable[str],
    yaml_file: str | os.PathLike[str],
) -> dict[str, NDArray[np.float64]]:
    """As easi's function of this name: each parameter of a model at points of the shape (n, 3)."""
    points = np.asanyarray(coordinates)
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"`coordinates` must have the shape (n, 3), not {points.shape}")
    if np.shape(groups) not in [(), (len(points),)]:
        raise ValueError(f"`groups` must have the shape ({len(points)},), not {np.shape(groups)}")
    outputs = [parameters] if isinstance(parameters, str) else list(dict.fromkeys(parameters))
    if not outputs:
        return {}
    model = _warn(_native.load(os.fsdecode(yaml_file), None, _settings({"outputs": outputs})))
    return dict(model(*points.T, groups))


def _settings(options: dict[str, object]) -> list[tuple[str, str]]:
    """The options in their text form, in which colons separate the items of a list."""
    return [
        (name, ":".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value))
        for name, value in options.items()
        if value is not None
    ]


def _warn(kernel: Kernel) -> Kernel:
    for warning in kernel.warnings:
        warnings.warn(str(warning), SourceWarning, stacklevel=3)
    return kernel
