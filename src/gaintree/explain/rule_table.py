"""A rule set as a table: each rule's own figures, and what it adds to the rules above it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.dataset import Overview
from gaintree.errors import counted
from gaintree.explain.advice import Spell, as_flag
from gaintree.explain.document import Block, Document, Grid
from gaintree.explain.leaks import gap_warnings
from gaintree.explain.rules import bracketed, joined
from gaintree.explain.summary import table_summary
from gaintree.model.rule_model import Premise, RuleModel
from gaintree.wording import count_text, percent, printable, value_text

if TYPE_CHECKING:
    import polars as pl

MOST_LISTED = 10
DEFAULT_WORD = "otherwise"


class RuleFigures(NamedTuple):
    """Of one rule, or the default, on some rows. A share of no rows is None."""

    support: float
    """The rows that meet the rule."""
    confidence: float | None
    """The share of them that has its class."""
    lift: float | None
    """That share, over the class's share of all rows."""
    added: float
    """The rows that meet it and no rule above."""
    added_confidence: float | None

    def cells(self) -> list[str]:
        return [
            count_text(self.support),
            "–" if self.confidence is None else percent(self.confidence),
            "–" if self.lift is None else f"{self.lift:,.1f}",
            count_text(self.added),
            "–" if self.added_confidence is None else percent(self.added_confidence),
        ]


def rule_figures(matched: Floats, firsts: Floats, labels: Sequence[int]) -> list[RuleFigures]:
    """Return the figures of each rule and the default, from what `counts_by_rule` gives."""
    rates, figures = firsts.sum(axis=0) / firsts.sum(), []
    for own, first, label in zip([*matched, firsts[-1]], firsts, labels, strict=True):
        support, added = float(own.sum()), float(first.sum())
        confidence = _ratio(own[label], support)
        lift = None if confidence is None else _ratio(confidence, rates[label])
        figures.append(RuleFigures(support, confidence, lift, added, _ratio(first[label], added)))
    return figures


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def training_figures(model: RuleModel) -> list[RuleFigures]:
    return rule_figures(model.matched, model.nodes.stats[1:], model.labels)


def premise_text(premise: Premise, most: int | None = MOST_LISTED) -> str:
    return joined([condition.words(most) for condition in premise]) or DEFAULT_WORD


class RuleTable(Document):
    """The rules in order, with at most `most` categories in each list."""

    title = "Rules"

    def __init__(self, model: RuleModel, most: int | None = MOST_LISTED) -> None:
        self._model, self._most, self._figures = model, most, training_figures(model)

    def to_frame(self) -> "pl.DataFrame":
        import polars as pl

        from gaintree.explain.predictions import label_series

        model = self._model
        columns = [
            pl.Series("rule", [*range(1, model.default), None], pl.Int64),
            pl.Series("conditions", [premise_text(each, None) for each in model.paths[1:]]),
            label_series(model).gather(list(model.labels)),
        ]
        by_name = zip(RuleFigures._fields, zip(*self._figures, strict=True), strict=True)
        return pl.DataFrame([*columns, *(pl.Series(*each, pl.Float64) for each in by_name)])

    def blocks(self) -> list[Block]:
        model, rows = self._model, []
        for leaf, figures in enumerate(self._figures, 1):
            first, *others = self._condition_lines(model.paths[leaf])
            number = "" if leaf == model.default else str(leaf)
            rows.append([number, first, model.values.prediction_text(leaf), *figures.cells()])
            rows += [["", f"and {text}", *[""] * 6] for text in others]
        header = ["", "If", f"Then {printable(model.target.name)}", "Support", "Confidence", "Lift"]
        return [Grid([*header, "Adds", "Right"], rows, "rllrrrrr"), *self._notes()]

    def _condition_lines(self, premise: Premise) -> list[str]:
        return bracketed([condition.words(self._most) for condition in premise]) or [DEFAULT_WORD]

    def _notes(self) -> list[str]:
        model = self._model
        if not model.premises:
            return []
        notes = [
            "The first rule that a row matches decides. Support, confidence and lift count every "
            "row that meets a rule.",
            "Adds counts those that meet no rule above it, and Right is the share of them with "
            "its class.",
            'A missing or unseen value meets only a condition that says "missing".',
            model.decision_note(),
        ]
        if any(each.words(self._most) != each.words(None) for p in model.premises for each in p):
            notes.append("Long lists are cut short. to_frame() and show --rules have them in full.")
        return [note for note in notes if note]


def rule_set_summary(model: RuleModel) -> str:
    lines = [
        f"Rule set: {counted(model.n_rules, 'rule')} "
        f"with {counted(model.n_conditions, 'condition')}, "
        f"testing {len(model.features):,} of {counted(len(model.columns), 'column')}."
    ]
    nodes, event = model.nodes, model.target.event_position
    if model.target.is_event_named and event is not None:
        flagged = nodes.stats[1:-1].sum(axis=0)
        lines.append(
            f"It picks out {percent(flagged.sum() / nodes.weight[0])} of the training rows, which "
            f"hold {percent(flagged[event] / nodes.stats[0, event])} of those with "
            f"{value_text(model.target.event)}."
        )
    elif model.premises:
        lines += [
            line.replace("Its leaves", "Its rules") for line in model.values.training_fit_text()
        ]
    return "\n".join(lines)


def rules_advice(model: RuleModel, spell: Spell) -> list[str]:
    """Say why only the default is left, if it is, and what to try."""
    target = model.target
    if model.premises:
        return []
    opening = f"There are no rules, so every row gets {model.values.prediction_text(model.default)}"
    if len(target.classes) == 1:
        return [f"{opening}, the only class."]
    if target.is_event_named:
        return [
            f"{opening}: no conditions raise the rate of {value_text(target.event)} beyond chance.",
            "Try more rows, or other columns.",
        ]
    others = np.delete(np.arange(len(target.classes)), model.labels[-1])
    rarest = target.classes[others[model.nodes.stats[0, others].argmin()]]
    better = "likelier" if target.costs is None else "cheaper"
    return [
        f"{opening}: no conditions make another class clearly {better}.",
        f"Try {spell('event', rarest)}, which finds where its rate is high, even if below 50%.",
    ]


def rules_fit_summary(table: Overview, model: RuleModel) -> str:
    """Return all that the `rules` command prints."""
    cautions = [*gap_warnings(table.dataset), *rules_advice(model, as_flag)]
    parts = [RuleTable(model).to_text(), table_summary(table, model), rule_set_summary(model)]
    return "\n\n".join(filter(None, [*parts, "\n".join(cautions)]))
