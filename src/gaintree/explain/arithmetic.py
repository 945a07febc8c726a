"""A test's scores worked out as a textbook would."""

import math
from collections.abc import Sequence
from typing import Any

from gaintree.arrays import EPSILON, Floats
from gaintree.explain.splits import Split
from gaintree.i18n import tr
from gaintree.model.classes import entropies
from gaintree.model.impurity import bits_per_unit, gini_index, ginis
from gaintree.wording import count_text, figure

_MOST_TERMS = 8
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Unit:
    """The unit of information that a base of logarithms gives.

    >>> Unit(10).log, Unit(10).figure(1), Unit(math.e).log
    ('log₁₀', '0.3010', 'ln')
    """

    def __init__(self, base: float) -> None:
        self.base, self.bits = base, bits_per_unit(base)
        self.log = "ln" if base == math.e else "log" + f"{base:g}".translate(_SUBSCRIPTS)

    def figure(self, bits: float) -> str:
        return figure(bits / self.bits)

    def entropy(self, counts: Floats) -> str:
        return self.figure(float(entropies(counts)))

    def entropy_terms(self, weights: Sequence[float]) -> str:
        terms = [f"{share} {self.log}({share})" for share in _shares(weights)]
        return "−" + " − ".join(_shortened(terms))

    def entropy_line(self, name: str, counts: Floats) -> str:
        return f"H({name}) = {self.entropy_terms(counts.tolist())} = {self.entropy(counts)}"


def _fraction(part: float, whole: float) -> str:
    return f"{count_text(part)}/{count_text(whole)}".replace(",", "")


def _shares(weights: Sequence[float]) -> list[str]:
    return [_fraction(weight, sum(weights)) for weight in weights if weight > EPSILON]


def _shortened(terms: list[str]) -> list[str]:
    return terms if len(terms) <= _MOST_TERMS else [*terms[: _MOST_TERMS - 2], "…", terms[-1]]


def _weighted_sum(split: Split, figures: list[str]) -> str:
    weights = split.weights
    pairs = zip(weights, figures, strict=True)
    return " + ".join(_shortened([f"{_fraction(w, weights.sum())} × {each}" for w, each in pairs]))


def equation(name: str, working: str, result: str) -> str:
    return f"{name} = {working} = {result}"


def worked_gain(split: Split, candidate: Any, unit: Unit, with_ratio: bool) -> list[str]:
    """Return the lines that lead from each branch's known class counts to the learner's scores."""
    known, weights = split.stats.sum(axis=0), split.weights.tolist()
    n_known, n_unknown = float(known.sum()), float(split.unknown.sum())
    lines = [unit.entropy_line(tr("rows with a value") if n_unknown else tr("node"), known)]
    lines += _shortened([unit.entropy_line(name, counts) for name, counts in split.named()])
    after = _weighted_sum(split, [unit.entropy(counts) for counts in split.stats])
    working = f"{unit.entropy(known)} − ({after})"
    if n_unknown:
        working = f"{_fraction(n_known, n_known + n_unknown)} × ({working})"
    gross, gain = (
        unit.figure(candidate["gain"] + candidate["penalty"]),
        unit.figure(candidate["gain"]),
    )
    lines.append(equation(tr("Gain"), working, gross))
    if candidate["penalty"]:
        n_cuts, rows = int(candidate["n_cuts"]), count_text(n_known + n_unknown).replace(",", "")
        name = tr("Gain less the cost of choosing among {n:,} thresholds", n=n_cuts)
        lines.append(equation(name, f"{gross} − {unit.log}({n_cuts})/{rows}", gain))
    if with_ratio:
        split_info, terms = (
            unit.figure(candidate["split_info"]),
            unit.entropy_terms([*weights, n_unknown]),
        )
        lines.append(equation(tr("Split information"), terms, split_info))
        lines.append(
            equation(tr("Gain ratio"), f"{gain} / {split_info}", figure(candidate["gain_ratio"]))
        )
    return lines


def worked_gini(split: Split) -> list[str]:
    """Return the lines that lead from each branch's class counts to the test's Gini index."""
    lines, impurities = [], [figure(each) for each in ginis(split.stats).tolist()]
    for (name, counts), impurity in zip(split.named(), impurities, strict=True):
        squares = _shortened([f"({share})²" for share in _shares(counts.tolist())])
        lines.append(equation(f"Gini({name})", " − ".join(["1", *squares]), impurity))
    index = figure(gini_index(split.stats))
    return [*lines, equation(tr("Gini index"), _weighted_sum(split, impurities), index)]
