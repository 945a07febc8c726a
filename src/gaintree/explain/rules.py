"""A tree as a list of rules, one per leaf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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

    def premise(self, most: int | None = 30) -> str:
        """Return the conditions in words, listing at most `most` categories in each."""
        return joined([condition.words(most) for condition in self.conditions]) or "always"

    def __str__(self) -> str:
        start = f"if {self.premise()} then" if self.conditions else "always"
        text = f"{start} {value_text(self.prediction)}"
        if self.confidence is None:
            return text if self.support is None else f"{text}  (no rows; as its parent)"
        support, confidence = rows_text(self.support or 0), percent(self.confidence)
        return f"{text}  (support {support}, confidence {confidence})"


def joined(conditions: Sequence[str]) -> str:
    """Return conditions joined by "and", bracketing any that has an "or" of its own."""
    if len(conditions) == 1:
        return conditions[0]
    return " and ".join(
        f"({text})" if text.endswith(" or missing") else text for text in conditions
    )


class Rules(Document):
    """One rule per leaf that holds training rows, in the tree's order. It acts as a list."""

    title = "Rules"

    def __init__(self, model: Model) -> None:
        nodes, paths = model.nodes, Paths(model)
        self._model = model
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
                prediction=model.values.prediction(node),
                support=float(nodes.weight[node]) if model.target.is_counted else None,
                confidence=float(model.values.confidence[node]) if has_rows else None,
                node=int(nodes.ids[node]),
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
        """Return a row per rule: `rule`, `conditions`, `prediction`, `support`, `confidence`."""
        import polars as pl

        from gaintree.explain.predictions import label_series

        decisions = self._model.values.decisions[self._leaves]
        return pl.DataFrame(
            [
                pl.Series("rule", range(1, len(self) + 1)),
                pl.Series("conditions", [rule.premise(None) for rule in self]),
                label_series(self._model).gather(decisions),
                pl.Series("support", [rule.support for rule in self], pl.Float64),
                pl.Series("confidence", [rule.confidence for rule in self], pl.Float64),
            ]
        )

    def to_text(self) -> str:
        width = len(str(len(self)))
        lines = [f"{number:>{width}}. {rule}" for number, rule in enumerate(self, 1)]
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
        header = ["", "If", f"Then {printable(self._model.target.name)}", "Support", "Confidence"]
        rows = [
            [
                str(number),
                rule.premise(),
                value_text(rule.prediction),
                "" if rule.support is None else count_text(rule.support),
                "" if rule.confidence is None else percent(rule.confidence),
            ]
            for number, rule in enumerate(self, 1)
        ]
        blocks: list[Block] = [Grid(header, rows, "rllrr")]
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
