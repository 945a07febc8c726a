"""The condition that a branch stands for, merged along a path and put into words.

Text, rules, reasons, pictures and exports all start from here, so they cannot disagree.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from gaintree.data import temporal
from gaintree.data.schema import Feature, Value
from gaintree.i18n import tr
from gaintree.model.model import Model
from gaintree.wording import printable, value_text

_MOST_LISTED = 30
_FEW = 3


@dataclass(frozen=True)
class Condition:
    """What a known value of one feature must be: within a range, or among some categories."""

    feature: Feature
    above: float | None = None
    at_most: float | None = None
    codes: frozenset[int] | None = None
    negated: bool = False
    """Whether `codes` are the categories ruled out, of those seen in training."""
    or_missing: bool = False
    """Whether a row without a value meets the condition too, whole. An unseen one goes with it."""
    one_branch: bool = False
    """Whether such rows are never shared, so that the words can say where they go."""
    gaps_arrive: bool = True
    """False if an earlier test sent such rows elsewhere, so that the words leave them out."""
    in_rule: bool = False
    """Whether it is part of a rule set, where no other branch can take such rows."""

    @property
    def is_always_met(self) -> bool:
        return self.is_any_value and self.or_missing

    @property
    def is_any_value(self) -> bool:
        """Whether the test only asks that the value be known."""
        if self.codes is None:
            return self.above is None and self.at_most == math.inf
        return len(self.codes) == (0 if self.negated else len(self.feature.categories))

    @property
    def is_no_value(self) -> bool:
        """Whether no known value meets the condition."""
        if self.codes is None:
            return self.above == math.inf
        return len(self.codes) == (len(self.feature.categories) if self.negated else 0)

    @property
    def is_one_category(self) -> bool:
        if self.codes is None:
            return False
        return len(self.codes) == (len(self.feature.categories) - 1 if self.negated else 1)

    def limits(self) -> list["Condition"]:
        """Return a range as its two limits, and any other condition as it is."""
        if self.above is None or self.at_most is None:
            return [self]
        return [replace(self, at_most=None), replace(self, above=None)]

    def merged(self, other: "Condition") -> "Condition":
        """Return the condition that holds when both do."""
        return replace(self._narrowed(other), or_missing=self.or_missing and other.or_missing)

    def _narrowed(self, other: "Condition") -> "Condition":
        if self.codes is None or other.codes is None:
            lows = [low for low in (self.above, other.above) if low is not None]
            highs = [high for high in (self.at_most, other.at_most) if high is not None]
            low, high = max(lows, default=None), min(highs, default=None)
            return replace(self, above=low, at_most=None if lows and high == math.inf else high)
        if self.negated and other.negated:
            return replace(self, codes=self.codes | other.codes)
        if self.negated:
            return other._narrowed(self)
        codes = self.codes - other.codes if other.negated else self.codes & other.codes
        return replace(self, codes=codes)

    def categories(self) -> list[Value]:
        """Return every category or ordered level that meets the condition."""
        known = self.feature.categories
        if self.codes is None:
            low = -1 if self.above is None else self.above
            high = math.inf if self.at_most is None else self.at_most
            return [level for position, level in enumerate(known) if low < position <= high]
        if self.negated:
            return [value for code, value in enumerate(known) if code not in self.codes]
        return [known[code] for code in sorted(self.codes)]

    def answer(self, most: int | None = _MOST_LISTED) -> str:
        """Return the condition without the feature's name, listing at most `most` categories."""
        if self.or_missing and self.is_no_value:
            return tr("is missing") if self.codes is None else tr("is missing or unseen")
        # An unseen category fails "is known", so a rule lists them if they are few.
        is_listed = self.in_rule and self.codes is not None and len(self.codes) <= _FEW
        if self.is_any_value and self._says_gaps and not self.or_missing and not is_listed:
            return tr("is known")
        if self.codes is None:
            bounds = ((">", self.above), ("≤", self.at_most))
            text = tr(" and ").join(
                f"{sign} {number_text(self.feature, bound)}"
                for sign, bound in bounds
                if bound is not None
            )
        elif self._is_worded_by_exclusion:
            ruled_out = replace(self, negated=not self.negated).categories()
            text = _membership("≠", tr("not in"), ruled_out, most)
        else:
            text = _membership("=", tr("in"), self.categories(), most)
            if self.or_missing and self.gaps_arrive and not self.in_rule:
                text += tr(" or unseen")
        return text + self._missing_words

    def words(self, most: int | None = _MOST_LISTED) -> str:
        name = printable(self.feature.name)
        if self.above is None or self.at_most is None or self.is_no_value:
            return f"{name} {self.answer(most)}"
        low, high = (number_text(self.feature, bound) for bound in (self.above, self.at_most))
        return f"{low} < {name} ≤ {high}{self._missing_words}"

    @property
    def _is_worded_by_exclusion(self) -> bool:
        n_listed, n_all = len(self.codes or ()), len(self.feature.categories)
        n_in, n_out = (n_all - n_listed, n_listed) if self.negated else (n_listed, n_all - n_listed)
        if self.one_branch or self.in_rule:
            # A reader takes "not in" to hold for an unseen value.
            return self.or_missing and 0 < n_out < (n_in if self.in_rule else 2 * n_in)
        return n_out < n_in if self.negated else 0 < n_out < n_in - _FEW

    @property
    def _says_gaps(self) -> bool:
        # If a tree's column never lacked a value, a missing one just follows the larger branch.
        return self.feature.had_missing or self.in_rule

    @property
    def _missing_words(self) -> str:
        is_said = self.or_missing and self.gaps_arrive and self._says_gaps
        return tr(" or missing") if is_said else ""

    def __str__(self) -> str:
        return self.words()


def branch_condition(model: Model, node: int) -> Condition:
    """Return the condition that leads to a node from its parent."""
    nodes = model.nodes
    parent = int(nodes.parent[node])
    feature, threshold = model.features[nodes.feature[parent]], float(nodes.threshold[parent])
    whole = not model.shares_missing and bool(nodes.share[node] == 1)
    arrive = not whole or _gaps_arrive(model, parent)
    if math.isnan(threshold):
        codes = nodes.codes_of(node)
        if not arrive:  # nor does an unseen value, so the categories that do can be named
            arriving = _arriving_categories(model, node)
            return Condition(feature, codes=arriving, one_branch=True)
        listed = frozenset(codes or nodes.codes_below(parent))
        return Condition(
            feature,
            codes=listed,
            negated=not codes,
            or_missing=whole,
            one_branch=model.missing == "one-branch",
        )
    if node == nodes.first_child[parent]:
        return Condition(feature, at_most=threshold, or_missing=whole, gaps_arrive=arrive)
    return Condition(feature, above=threshold, or_missing=whole, gaps_arrive=arrive)


def _arriving_categories(model: Model, node: int) -> frozenset[int]:
    """Return the categories, of the feature that its parent tests, that can reach a node."""
    nodes = model.nodes
    index = nodes.feature[nodes.parent[node]]
    arriving = frozenset(range(len(model.features[index].categories)))
    for step in nodes.path_to(node):
        if nodes.feature[parent := int(nodes.parent[step])] == index:
            listed = nodes.codes_of(step)
            arriving = (
                arriving & set(listed) if listed else arriving - set(nodes.codes_below(parent))
            )
    return arriving


def _gaps_arrive(model: Model, test: int) -> bool:
    """Say whether a row that lacks the value which a node tests can reach that node."""
    nodes, node = model.nodes, test
    while node:
        parent = int(nodes.parent[node])
        if nodes.feature[parent] == nodes.feature[test] and nodes.share[node] != 1:
            return False
        node = parent
    return True


class Paths:
    """The merged conditions that lead to any node: one per feature, in order of first test."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._known: dict[int, dict[str, Condition]] = {0: {}}

    def __getitem__(self, node: int) -> list[Condition]:
        unknown = []
        while node not in self._known:
            unknown.append(node)
            node = int(self._model.nodes.parent[node])
        path = self._known[node]
        for node in reversed(unknown):
            own = branch_condition(self._model, node)
            earlier = path.get(own.feature.name)
            path = self._known[node] = {
                **path,
                own.feature.name: earlier.merged(own) if earlier else own,
            }
        return list(path.values())


def missing_note(model: Model) -> str:
    """Return a sentence on what the conditions do not show: where a row without a value goes."""
    if model.missing is None or not model.features:
        return ""
    if model.shares_missing and has_branch_for_others(model):
        return tr(
            "A row with a missing or unseen value is shared among the branches, by their rows, "
            'even where one reads "≠" or "not in".'
        )
    if model.shares_missing:
        return tr(
            "A row with a missing or unseen value is shared among the branches, by their rows."
        )
    return tr(
        'A missing or unseen value takes the branch marked "or missing", "or unseen", "≠" or '
        '"not in", or else the larger one.'
    )


def has_branch_for_others(model: Model) -> bool:
    """Say whether training rows take a branch that stands for all the categories not listed."""
    nodes = model.nodes
    is_other = np.isnan(nodes.threshold[nodes.parent]) & (nodes.n_codes == 0) & ~nodes.is_empty
    return bool(is_other[1:].any())


def number_text(feature: Feature, number: float) -> str:
    """Return one of a feature's numbers exactly, as the date or level it stands for."""
    if feature.kind == "number" or math.isinf(number):
        return repr(float(number)).removesuffix(".0")
    if feature.kind == "ordered":
        return value_text(feature.categories[int(number)])
    moment = temporal.from_number(feature.kind, number)
    return str(moment).replace("+00:00", " UTC") if isinstance(moment, datetime) else str(moment)


def _membership(one: str, several: str, values: Sequence[Value], most: int | None) -> str:
    if len(values) == 1:
        return f"{one} {value_text(values[0])}"
    shown = [value_text(value, in_list=True) for value in values[:most]]
    if len(shown) < len(values):
        shown.append(tr("… {n:,} more", n=len(values) - len(shown)))
    return f"{several} {{{', '.join(shown)}}}"
