"""Short thresholds between two values, which hold however those values are stored.

A single-precision 0.1 reaches a tree as two doubles: widened to 0.10000000149 from an array or a
database, and as 0.1 from a text file. A threshold must have both on the same side.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats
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


def middle_thresholds(kind: Kind, dtype: np.dtype[Any], lows: Floats, highs: Floats) -> Floats:
    """Return for each pair of a column's values the middle, as nearly as is short and safe."""
    with np.errstate(invalid="ignore"):  # between the two infinities
        middles = as_written(lows, dtype) / 2 + as_written(highs, dtype) / 2
    is_plain = np.isfinite(middles) & (kind == "number")
    middles[~is_plain] = round_thresholds(kind, dtype, lows[~is_plain], highs[~is_plain])
    middles[is_plain] = _shortened_middles(
        dtype, lows[is_plain], middles[is_plain], highs[is_plain]
    )
    return middles + 0.0


def _shortened_middles(dtype: np.dtype[Any], lows: Floats, exact: Floats, highs: Floats) -> Floats:
    """Return short, safe numbers next to the exact ones, from each low to below its high."""
    if is_narrow(dtype):
        nearest = np.minimum(exact.astype(dtype), np.nextafter(highs.astype(dtype), -np.inf))
        return _just_above(np.maximum(nearest, lows.astype(dtype)))
    # Fifteen digits make 0.15 of 0.15000000000000002.
    exact = np.where((lows <= exact) & (exact < highs), exact, lows)
    short = _to_digits(exact, 15)
    return np.where((lows <= short) & (short < highs), short, exact)


def readable_middles(dtype: np.dtype[Any], lows: Floats, exact: Floats, highs: Floats) -> Floats:
    """Return `_shortened_middles`, but let a narrow column's move a little to stay short.

    A single-precision 0.15 widens to more than 0.15, so 0.1 and 0.2 are parted at 0.16.
    """
    middles = _shortened_middles(dtype, lows, exact, highs)
    if not is_narrow(dtype):
        return middles
    is_open = np.isinf(highs)
    middles[is_open] = round_thresholds("number", dtype, lows[is_open], highs[is_open])
    lows = np.maximum(lows, as_written(lows, dtype))
    highs = np.minimum(highs, as_written(highs, dtype))
    for at in np.flatnonzero(~is_open).tolist():
        middles[at] = next(_near_middle(dtype, lows[at], exact[at], highs[at]), middles[at])
    return middles


def _near_middle(dtype: np.dtype[Any], low: float, middle: float, high: float) -> Iterator[float]:
    """Yield the middle as written, if that is safe, and then safe numbers close to it."""
    leeway = (high - low) / 8
    low, high = max(low, middle - leeway), min(high, middle + leeway)
    written = float(f"{middle:.{np.finfo(dtype).precision}g}")
    if low <= written < high and _is_safe(dtype, written):
        yield written
    yield from _safe_numbers(dtype, low, low / 2 + high / 2, high)


def _is_safe(dtype: np.dtype[Any], threshold: float) -> bool:
    """Say whether a threshold parts no narrow value from its written form."""
    nearest = dtype.type(threshold)
    return (float(nearest) <= threshold) == (float(str(nearest)) <= threshold)


def _to_digits(values: Floats, digits: int) -> Floats:
    """Round to significant digits, where a double holds the power of ten that this takes."""
    places = (
        digits - 1 - np.floor(np.log10(np.abs(values), np.zeros_like(values), where=values != 0))
    )
    power = 10.0 ** np.clip(places, 0, 22)
    return np.where(places <= 22, np.rint(values * power) / power, values)


def _just_above(values: Array) -> Floats:
    """Return short numbers from both forms of each narrow value to below both of the next."""
    thresholds = as_written(values.astype(np.float64), values.dtype)
    is_less = thresholds < values
    lows = values[is_less].astype(np.float64)
    following = np.nextafter(values[is_less], np.inf).astype(np.float64)
    highs, found = np.minimum(following, as_written(following, values.dtype)), lows
    for digits in (10, 9, 8):
        short = _to_digits(lows / 2 + highs / 2, digits)
        found = np.where((lows <= short) & (short < highs), short, found)
    thresholds[is_less] = found
    return thresholds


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
            number = float(f"{figures + step}e{exponent - digits}")
            if low <= number < high and _is_safe(dtype, number):
                yield number
