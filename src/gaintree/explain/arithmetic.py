"""A test's scores worked out as a textbook would."""

from collections.abc import Sequence
from typing import Any

from gaintree.arrays import EPSILON, Floats
from gaintree.model.classes import entropies
from gaintree.wording import count_text

_MOST_TERMS = 8


def figure(number: float) -> str:
    """Return a score to four decimals.

    >>> figure(0.24675), figure(-1e-17), figure(-0.5)
    ('0.2467', '0.0000', '−0.5000')
    """
    return f"{round(number, 4) + 0.0:.4f}".replace("-", "−")


def _fraction(part: float, whole: float) -> str:
    return f"{count_text(part)}/{count_text(whole)}".replace(",", "")


def _shortened(terms: list[str]) -> list[str]:
    return terms if len(terms) <= _MOST_TERMS else [*terms[: _MOST_TERMS - 2], "…", terms[-1]]


def _entropy_terms(weights: Sequence[float]) -> str:
    fractions = [_fraction(weight, sum(weights)) for weight in weights if weight > EPSILON]
    return "−" + " − ".join(_shortened([f"{each} log₂({each})" for each in fractions]))


def _entropy_line(name: str, counts: Floats) -> str:
    return f"H({name}) = {_entropy_terms(counts.tolist())} = {figure(float(entropies(counts)))}"


def worked_test(
    branches: dict[str, Floats], unknown: Floats, candidate: Any, with_ratio: bool
) -> list[str]:
    """Return the lines that lead from each branch's known class counts to the learner's scores."""
    known = sum(branches.values(), start=0 * unknown)
    n_known, n_unknown = float(known.sum()), float(unknown.sum())
    weights = [float(counts.sum()) for counts in branches.values()]
    lines = [_entropy_line("rows with a value" if n_unknown else "node", known)]
    lines += _shortened([_entropy_line(name, counts) for name, counts in branches.items()])
    products = [
        f"{_fraction(weight, n_known)} × {figure(float(entropies(counts)))}"
        for weight, counts in zip(weights, branches.values(), strict=True)
    ]
    gain = f"{figure(float(entropies(known)))} − ({' + '.join(_shortened(products))})"
    if n_unknown:
        gain = f"{_fraction(n_known, n_known + n_unknown)} × ({gain})"
    lines.append(f"Gain = {gain} = {figure(candidate['gain'] + candidate['penalty'])}")
    if candidate["penalty"]:
        lines.append(
            f"Gain less the cost of choosing among {candidate['n_cuts']:,} thresholds = "
            f"{figure(candidate['gain'] + candidate['penalty'])} − "
            f"log₂({candidate['n_cuts']})/{count_text(n_known + n_unknown).replace(',', '')} = "
            f"{figure(candidate['gain'])}"
        )
    if with_ratio:
        gain, split_info = figure(candidate["gain"]), figure(candidate["split_info"])
        lines.append(f"Split information = {_entropy_terms([*weights, n_unknown])} = {split_info}")
        lines.append(f"Gain ratio = {gain} / {split_info} = {figure(candidate['gain_ratio'])}")
    return lines
