"""The arguments that the compiled module does not take as they are."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_floats(value: Any, name: str) -> tuple[NDArray[np.float64], NDArray[np.bool_] | None]:
    """An argument as a plain array of float64, and its mask if it has one."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        found = type(value).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
        raise TypeError(f"`{name}` must be a real number or an array of them, not {found}")
    mask = np.ma.getmaskarray(value) if isinstance(value, np.ma.MaskedArray) else None
    return array.astype(np.float64, copy=False), mask


def apply_masks(result: NDArray[Any], masks: list[NDArray[np.bool_]], is_callers: bool) -> NDArray[Any]:
    """Give NaN to the points that any input masks, and mask them if the result is new or has a mask.

    The values under a mask are arbitrary, so what was computed from them must not look like a result.
    """
    mask = np.zeros(result.shape, dtype=bool)
    for each in masks:
        mask |= each
    np.asarray(result)[mask] = np.nan
    if not is_callers:
        return np.ma.masked_array(result, mask)
    if isinstance(result, np.ma.MaskedArray):
        result.mask = mask
    return result
