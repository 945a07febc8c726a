"""An ordered list of rules, with everything needed to apply it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.model.classes import ClassTarget, ClassValues
from gaintree.model.conditions import Condition
from gaintree.model.model import BaseModel
from gaintree.model.nodes import LEAF, Nodes

Premise = tuple[Condition, ...]
"""What a row must meet: a condition per feature."""


def rule_nodes(firsts: Floats, prior: Floats) -> Nodes:
    """Return the counts of the rows that each rule, and then the default, is the first to match.

    They are the leaves of a root that holds every row, so a rule's position is its number.
    """
    stats = np.vstack([firsts.sum(axis=0), firsts])
    size = len(stats)
    return Nodes(
        ids=np.arange(size),
        next_id=size,
        feature=np.full(size, LEAF),
        threshold=np.full(size, np.nan),
        n_children=np.bincount([0] * len(firsts), minlength=size),
        share=np.ones(size),
        n_codes=np.zeros(size, int),
        codes=np.empty(0, int),
        weight=stats.sum(axis=1),
        stats=stats,
        prior=np.tile(prior, (size, 1)),
    )


@dataclass(frozen=True, eq=False)
class RuleValues(ClassValues):
    """The values of rules, each of which names its class whatever its probabilities."""

    labels: Sequence[int]

    @cached_property
    def decisions(self) -> Array:
        return np.array([self.target.decide(self.merits[:1])[0], *self.labels])

    def evidence_text(self, leaf: int) -> str:
        if self.nodes.is_empty[leaf]:
            return f"{self.prediction_text(leaf)} (no training row came here)"
        return super().evidence_text(leaf)


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleModel(BaseModel):
    """The first rule that a row matches decides it. `nodes` come from `rule_nodes`."""

    target: ClassTarget
    premises: tuple[Premise, ...]
    labels: tuple[int, ...]
    """The position of each rule's class, and then of the default's."""
    matched: Floats
    """By rule and class, the training rows that meet it, whatever the rules above it say."""

    @cached_property
    def values(self) -> RuleValues:
        return RuleValues(self.target, self.nodes, self.labels)

    @property
    def n_rules(self) -> int:
        return len(self.premises)

    @property
    def n_conditions(self) -> int:
        return sum(len(each.limits()) for premise in self.premises for each in premise)

    @property
    def default(self) -> int:
        """The position of the default's leaf."""
        return self.n_rules + 1

    @cached_property
    def paths(self) -> list[Premise]:
        """By node, its own conditions."""
        return [(), *self.premises, ()]

    def decision_note(self) -> str:
        """Return a sentence on what chooses the classes, unless it is the probabilities."""
        if self.target.is_event_named:
            return "Every rule predicts the event, even where its rate is below 50%."
        return self.target.decision_note()
