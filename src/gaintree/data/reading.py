"""What the reader did to a file's column, which becomes part of the model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from gaintree.arrays import Array
from gaintree.data import temporal
from gaintree.data.schema import Feature, Kind, Spelling, Value

_CEILING_FACTOR = 3
_CENTURY = 100


@dataclass
class Reading:
    """How one column's cells became its values."""

    spelling: Spelling | None = None
    labels: Mapping[str, Value | None] = field(default_factory=dict)
    """What the texts of a column of categories were read as; None is a missing value."""
    markers: tuple[str, ...] = ()
    percent_signs: Literal["none", "some", "all"] = "none"
    first_year: int | None = None
    unit: str = ""
    """What a target had beside its numbers, such as $ or %."""


def with_reading(feature: Feature, reading: Reading, values: Array) -> Feature:
    """Return a feature that reads later tables as its training `values` were read."""
    feature = replace(feature, spelling=reading.spelling, markers=reading.markers)
    if feature.kind in ("category", "ordered"):
        return replace(feature, variants=_variants(feature, reading.labels))
    if feature.kind in ("date", "datetime", "instant"):
        return replace(feature, first_year=reading.first_year or _first_year(feature.kind, values))
    if feature.kind != "number" or reading.percent_signs == "some":
        return feature
    if reading.percent_signs == "all":
        largest = np.abs(values[np.isfinite(values)]).max(initial=0)
        return replace(feature, unit="percent", ceiling=float(f"{_CEILING_FACTOR * largest:.1g}"))
    return feature if _are_fractions(values) else replace(feature, unit="plain")


def _are_fractions(values: Array) -> bool:
    if (np.abs(values[:64]) > 1).any():
        return False
    if values.dtype.kind != "f":  # for which fmax is several times slower
        return bool(values.max() <= 1 and values.min() >= -1)
    return not (np.fmax.reduce(values) > 1 or np.fmin.reduce(values) < -1)


def _variants(feature: Feature, labels: Mapping[str, Value | None]) -> dict[str, Value | None]:
    """Return the texts that are no category but stand for one, or for a missing value."""
    variants: dict[str, Value | None] = {}
    for text in sorted(labels.keys() - feature.codes.keys()):
        label = labels[text]
        if isinstance(label, str) and label not in feature.codes:
            label = _number_in(label)  # labels such as 3 and 3.0 went on to become numbers
        if labels[text] is None:
            variants[text] = None
        elif label is not None and label in feature.codes:
            variants[text] = feature.categories[feature.codes[label]]
    return variants


def _number_in(text: str) -> float | None:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return None


def _first_year(kind: Kind, values: Array) -> int | None:
    ends = np.fmin.reduce(values), np.fmax.reduce(values)
    if math.isnan(ends[0]):
        return None
    first, last = (int(str(temporal.from_number(kind, float(end)))[:4]) for end in ends)
    return century_around(first, last) if last - first < _CENTURY else None


def century_around(first: int, last: int) -> int:
    """Return the first of a hundred years that have `first` to `last` in their middle."""
    return max(first - (_CENTURY - 1 - (last - first)) // 2, 1)


def marked_number(kind: Kind, marker: str) -> float | None:
    """Return the number that a missing marker is in a column of this kind, if it is one."""
    if kind in ("number", "category", "ordered"):
        number = _number_in(marker)
        return None if number is None or math.isnan(number) else float(number)
    if kind == "duration" or (moment := temporal.parse_iso(kind, marker)) is None:
        return None
    ticks = temporal.to_number(moment)[1]
    return float(ticks // temporal.DAY if kind == "date" else ticks)


def lacks_percent_signs(feature: Feature, bare: Array) -> bool:
    """Say whether numbers without a sign are mostly too large to be this feature's fractions."""
    sizes = np.abs(bare[~np.isin(bare, feature.marked_numbers)])
    n_large = np.count_nonzero(sizes > (feature.ceiling or math.inf))
    return bool(2 * n_large > np.count_nonzero(sizes > 0))


def percent_advice(feature: Feature, example: str) -> str:
    """Return the message for a number that would be read a hundred times too large or small."""
    if feature.unit == "percent":
        return (
            f"Column {feature.name!r} held percentages in training, but now holds {example}. "
            "Write 80% with its sign, or as the fraction 0.8."
        )
    return (
        f"Column {feature.name!r} had no percent signs in training, but now holds {example}. "
        "Write its numbers as they were then, such as 80 for 80%, or fit again."
    )


def unit_text(feature: Feature) -> str:
    """Return what an export says of the numbers that it takes for a feature."""
    if feature.unit == "percent":
        return "a fraction, so 80% is 0.8"
    return "a number, as in training"
