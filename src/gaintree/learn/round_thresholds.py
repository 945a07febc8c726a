"""Short thresholds between two values, which hold however those values are stored.

A single-precision 0.1 reaches a tree as two doubles: widened to 0.10000000149 from an array or a
database, and as 0.1 from a text file. A threshold must have both on the same side.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.schema import Kind

_STEPS = (0, 1, -1, 2, -2, 3, -3)


def is_narrow(dtype: np.dtype[Any]) -> bool:
    """Say whether a column holds single- or half-precision numbers."""
    return dtype.kind == "f" and dtype.itemsize < 8


def as_written(values: Floats, dtype: np.dtype[Any]) -> Floats:
    """Return the doubles that a column's values become when saved as text and read again."""
    return values.astype(dtype).astype(str).astype(np.float64) if is_narrow(dtype) else values


def round_thresholds(kind: Kind, dtype: np.dtype[Any], lows: Floats, highs: Floats) -> Floats:
    """Return for each pair of a column's values a round number from the low to below the high."""
    if is_narrow(dtype):
        lows = np.maximum(lows, as_written(lows, dtype))
        highs = np.minimum(highs, as_written(highs, dtype))
        # Next to infinity the low itself would do, but it is long.
        stand_ins = np.minimum(np.abs(lows) * 2 + 1, np.finfo(dtype).max)
        highs = np.where(np.isinf(highs), stand_ins, highs)
    pairs = zip(lows.tolist(), highs.tolist(), strict=True)
    return np.array([_round_threshold(kind, dtype, low, high) for low, high in pairs], np.float64)


def _round_threshold(kind: Kind, dtype: np.dtype[Any], low: float, high: float) -> float:
    middle = low / 2 + high / 2
    if not math.isfinite(middle):
        return low
    if kind != "number":
        return float(math.floor(middle)) if kind in ("ordered", "date") else low
    is_whole = low.is_integer() and high.is_integer()
    if is_whole and high - low == 1:
        return low
    if is_narrow(dtype):
        candidates = _safe_numbers(dtype, low, middle, high)
    else:
        candidates = (float(f"{middle:.{digits}e}") for digits in range(17))
    fitting = (n for n in candidates if low <= n < high and (n.is_integer() or not is_whole))
    return next(fitting, float(math.floor(middle)) if is_whole and middle < high else low) + 0.0


def _safe_numbers(dtype: np.dtype[Any], low: float, middle: float, high: float) -> Iterator[float]:
    """Yield numbers near the middle, shortest first, that part no value from its written form."""
    if not low < high:
        return
    # With fewer digits than this, no number fits that this many would not find.
    fewest = math.floor(math.log10(abs(middle) / (high - low) / 10)) if middle else 0
    for digits in range(max(fewest, 0), 17):
        text = f"{middle:.{digits}e}"
        if not low <= float(text) <= high:
            continue
        figures, exponent = map(int, text.replace(".", "").split("e"))
        for step in _STEPS:
            if low <= (number := float(f"{figures + step}e{exponent - digits}")) < high:
                nearest = dtype.type(number)
                if (float(nearest) <= number) == (float(str(nearest)) <= number):
                    yield number
