"""A tree as a list of rules, one per leaf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gaintree.console import legible
from gaintree.data.schema import Value
from gaintree.explain.document import Block, Document, Grid
from gaintree.i18n import tr, tr_count
from gaintree.model.conditions import Condition, Paths, missing_note
from gaintree.model.model import Model
from gaintree.wording import count_text, id_tag, printable, rows_text, series

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Rule:
    """If every condition holds, the tree predicts `prediction`."""

    conditions: tuple[Condition, ...]
    prediction: Value
    support: float | None
    """The training rows in the leaf; None in a tree made from a dict."""
    node: int
    """The leaf's id."""
    confidence: float | None = None
    """The share of its rows that has the predicted class; None if there are none."""
    rate: float | None = None
    """The share of its rows that has the event; None if there are none, or there is no event."""
    mean: float | None = None
    sd: float | None = None
    """These two are of a quantity, among its rows."""
    prediction_text: str = field(default="", repr=False)
    figures: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The named figures that are printed after the support."""

    def premise(self, most: int | None = 30) -> str:
        """Return the conditions in words, listing at most `most` categories in each."""
        return joined([condition.words(most) for condition in self.conditions]) or tr("always")

    def __str__(self) -> str:
        return legible(self.to_text())

    def to_text(self) -> str:
        text = tr("always {label}", label=self.prediction_text)
        if self.conditions:
            text = tr(
                "if {premise} then {label}", premise=self.premise(), label=self.prediction_text
            )
        if not self.figures:
            return text if self.support is None else text + tr("  (no rows; as its parent)")
        is_event_predicted = self.rate is not None and self.rate == self.confidence
        shown = self.figures[-1:] if is_event_predicted else self.figures
        figures = series(f"{name} {figure}" for name, figure in shown)
        return text + tr(
            "  (support {rows}, {figures})", rows=rows_text(self.support or 0), figures=figures
        )


def joined(conditions: Sequence[str]) -> str:
    return tr(" and ").join(bracketed(conditions))


def bracketed(conditions: Sequence[str]) -> list[str]:
    """Return conditions to be joined by "and", bracketing any that has an "or" of its own."""
    if len(conditions) == 1:
        return [*conditions]
    endings = tr(" or missing"), tr(" or unseen")
    return [f"({text})" if text.endswith(endings) else text for text in conditions]


class Rules(Document):
    """One rule per leaf that holds training rows, in the tree's order. It acts as a list."""

    title = "Rules"

    def __init__(self, model: Model, ids: bool = False) -> None:
        nodes, paths = model.nodes, Paths(model)
        self._model, values = model, model.values
        self._shows_ids = ids
        self._rules: list[Rule] = []
        self._leaves: list[int] = []
        self.fallbacks: list[Rule] = []
        """The rules of the branches that no training row took."""
        for node in nodes.depth_first():
            if nodes.n_children[node]:
                continue
            has_rows = model.target.is_counted and not nodes.is_empty[node]
            rule = Rule(
                conditions=tuple(paths[node]),
                prediction=values.prediction(node),
                support=float(nodes.weight[node]) if model.target.is_counted else None,
                node=int(nodes.ids[node]),
                prediction_text=values.prediction_text(node),
                figures=tuple(values.figures(node).items()) if has_rows else (),
                **(values.measures(node) if has_rows else {}),
            )
            if nodes.is_empty[node]:
                self.fallbacks.append(rule)
            else:
                self._rules.append(rule)
                self._leaves.append(node)

    def __len__(self) -> int:
        return len(self._rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules)

    def __getitem__(self, index: Any) -> Any:
        return self._rules[index]

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per rule: `rule`, `conditions`, `prediction`, `support`, `confidence`.

        If the tree has an event, its `rate` follows. A quantity has `mean` and `sd` in place of
        both. With ids, the last column is `node`.
        """
        import polars as pl

        from gaintree.explain.predictions import label_series

        model = self._model
        if model.target.classes:
            predictions = label_series(model).gather(model.class_values.decisions[self._leaves])
        else:
            predictions = pl.Series("prediction", model.values.outputs[self._leaves, 0])
        numbers = [
            pl.Series(name, [getattr(rule, name) for rule in self], pl.Float64)
            for name in ("support", *model.values.measures(0))
        ]
        if self._shows_ids:
            numbers.append(pl.Series("node", [rule.node for rule in self], pl.Int64))
        return pl.DataFrame(
            [
                pl.Series("rule", range(1, len(self) + 1)),
                pl.Series("conditions", [rule.premise(None) for rule in self]),
                predictions,
                *numbers,
            ]
        )

    def to_text(self) -> str:
        width = len(str(len(self)))
        lines = [
            f"{number:>{width}}. {self._tag(rule)}{rule.to_text()}"
            for number, rule in enumerate(self, 1)
        ]
        if self.fallbacks:
            lines += [
                "",
                self._fallback_heading(),
                *(f"{'-':>{width + 1}} {self._tag(r)}{r}" for r in self.fallbacks),
            ]
        if notes := self._notes():
            lines += ["", *notes]
        return "\n".join(lines)

    def blocks(self) -> list[Block]:
        header = ["", "If", f"Then {printable(self._model.target.name)}", "Support"]
        header += [name[0].upper() + name[1:] for name in self._model.values.figures(0)]
        rows = [
            [
                str(number),
                self._tag(rule) + rule.premise(),
                rule.prediction_text,
                "" if rule.support is None else count_text(rule.support),
                *([figure for _, figure in rule.figures] or [""]),
            ]
            for number, rule in enumerate(self, 1)
        ]
        blocks: list[Block] = [Grid(header, rows, "rll" + "r" * (len(header) - 3))]
        if self.fallbacks:
            others = [
                [self._tag(rule) + rule.premise(), rule.prediction_text] for rule in self.fallbacks
            ]
            blocks += [self._fallback_heading(), Grid(header[1:3], others, "ll")]
        return [*blocks, *self._notes()]

    def _tag(self, rule: Rule) -> str:
        return id_tag(rule.node) if self._shows_ids else ""

    def _notes(self) -> list[str]:
        notes = [
            note for note in (self._model.target.decision_note(), missing_note(self._model)) if note
        ]
        if any("." in count_text(rule.support or 0) for rule in self):
            notes.append(tr("Support has decimals where training rows were shared or weighted."))
        return notes

    def _fallback_heading(self) -> str:
        return tr_count(
            "And {n} combination that no training row had:",
            "And {n} combinations that no training row had:",
            len(self.fallbacks),
        )
