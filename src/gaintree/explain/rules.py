"""A tree as a list of rules, one per leaf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gaintree.arrays import Floats
from gaintree.console import legible
from gaintree.data.schema import Value
from gaintree.errors import counted
from gaintree.explain.document import Block, Document, Grid
from gaintree.model.conditions import Condition, Paths, missing_note
from gaintree.model.model import Model
from gaintree.wording import count_text, percent, printable, rows_text, value_text

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Rule:
    """If every condition holds, the tree predicts `prediction`."""

    conditions: tuple[Condition, ...]
    prediction: Value
    support: float | None
    """The training rows in the leaf; None in a tree made from a dict."""
    confidence: float | None
    """The share of them that has the predicted class; None if there are none."""
    node: int
    """The leaf's id."""
    rate: float | None = None
    """The share of its rows that has the event; None if there are none, or there is no event."""
    shares: tuple[tuple[str, float], ...] = field(default=(), repr=False)
    """The named shares that are printed after the support."""

    def premise(self, most: int | None = 30) -> str:
        """Return the conditions in words, listing at most `most` categories in each."""
        return joined([condition.words(most) for condition in self.conditions]) or "always"

    def __str__(self) -> str:
        return legible(self.to_text())

    def to_text(self) -> str:
        start = f"if {self.premise()} then" if self.conditions else "always"
        text = f"{start} {value_text(self.prediction)}"
        if self.confidence is None:
            return text if self.support is None else f"{text}  (no rows; as its parent)"
        # Where the event is what is predicted, its rate is the confidence.
        shown = self.shares[-1:] if self.rate == self.confidence else self.shares
        shares = ", ".join(f"{name} {percent(share)}" for name, share in shown)
        return f"{text}  (support {rows_text(self.support or 0)}, {shares})"


def joined(conditions: Sequence[str]) -> str:
    """Return conditions joined by "and", bracketing any that has an "or" of its own."""
    if len(conditions) == 1:
        return conditions[0]
    return " and ".join(
        f"({text})" if text.endswith((" or missing", " or unseen")) else text for text in conditions
    )


def _shares_shown(model: Model) -> dict[str, Floats]:
    """Return by name the shares to print. Of two classes, the event's rate says it all."""
    values, shares = model.class_values, {}
    if values.shown_event is None or len(model.target.classes) > 2:
        shares["confidence"] = values.confidence
    if values.shown_event is not None:
        shares[f"rate of {value_text(model.target.event)}"] = values.rates[:, values.shown_event]
    return shares


class Rules(Document):
    """One rule per leaf that holds training rows, in the tree's order. It acts as a list."""

    title = "Rules"

    def __init__(self, model: Model) -> None:
        nodes, paths = model.nodes, Paths(model)
        self._model, self._shares = model, _shares_shown(model)
        event = model.target.event_position
        self._rules: list[Rule] = []
        self._leaves: list[int] = []
        self.fallbacks: list[Rule] = []
        """The rules of the branches that no training row took."""
        for node in nodes.depth_first():
            if nodes.n_children[node]:
                continue
            has_rows = model.target.is_counted and not nodes.is_empty[node]
            shares = tuple((name, float(own[node])) for name, own in self._shares.items())
            rule = Rule(
                conditions=tuple(paths[node]),
                prediction=model.values.prediction(node),
                support=float(nodes.weight[node]) if model.target.is_counted else None,
                confidence=float(model.class_values.confidence[node]) if has_rows else None,
                node=int(nodes.ids[node]),
                rate=float(model.class_values.rates[node, event])
                if has_rows and event is not None
                else None,
                shares=shares if has_rows else (),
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

        If the tree has an event, its `rate` follows.
        """
        import polars as pl

        from gaintree.explain.predictions import label_series

        decisions = self._model.class_values.decisions[self._leaves]
        frame = pl.DataFrame(
            [
                pl.Series("rule", range(1, len(self) + 1)),
                pl.Series("conditions", [rule.premise(None) for rule in self]),
                label_series(self._model).gather(decisions),
                pl.Series("support", [rule.support for rule in self], pl.Float64),
                pl.Series("confidence", [rule.confidence for rule in self], pl.Float64),
            ]
        )
        if self._model.target.event_position is None:
            return frame
        return frame.with_columns(pl.Series("rate", [rule.rate for rule in self], pl.Float64))

    def to_text(self) -> str:
        width = len(str(len(self)))
        lines = [f"{number:>{width}}. {rule.to_text()}" for number, rule in enumerate(self, 1)]
        if self.fallbacks:
            lines += [
                "",
                self._fallback_heading(),
                *(f"{'-':>{width + 1}} {r}" for r in self.fallbacks),
            ]
        if notes := self._notes():
            lines += ["", *notes]
        return "\n".join(lines)

    def blocks(self) -> list[Block]:
        header = ["", "If", f"Then {printable(self._model.target.name)}", "Support"]
        header += [name[0].upper() + name[1:] for name in self._shares]
        rows = [
            [
                str(number),
                rule.premise(),
                value_text(rule.prediction),
                "" if rule.support is None else count_text(rule.support),
                *([percent(share) for _, share in rule.shares] or [""]),
            ]
            for number, rule in enumerate(self, 1)
        ]
        blocks: list[Block] = [Grid(header, rows, "rll" + "r" * (len(header) - 3))]
        if self.fallbacks:
            others = [[rule.premise(), value_text(rule.prediction)] for rule in self.fallbacks]
            blocks += [self._fallback_heading(), Grid(header[1:3], others, "ll")]
        return [*blocks, *self._notes()]

    def _notes(self) -> list[str]:
        notes = [
            note for note in (self._model.target.decision_note(), missing_note(self._model)) if note
        ]
        if any("." in count_text(rule.support or 0) for rule in self):
            notes.append("Support has decimals where training rows were shared or weighted.")
        return notes

    def _fallback_heading(self) -> str:
        return f"And {counted(len(self.fallbacks), 'combination')} that no training row had:"
