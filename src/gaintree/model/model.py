"""A fitted tree with everything needed to apply it, and the part that a rule set shares."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gaintree.algorithms import AlgorithmName, MissingValues
from gaintree.arrays import Array
from gaintree.data.schema import Feature, Value
from gaintree.errors import ModelError
from gaintree.model.classes import ClassTarget, ClassValues
from gaintree.model.nodes import LEAF, Nodes
from gaintree.model.quantity import QuantityTarget, QuantityValues
from gaintree.options.checks import one_column

Target = ClassTarget | QuantityTarget

# A test table's percentages cannot mostly be this many times the size of those in training.
_CEILING_FACTOR = 10


@dataclass(frozen=True, eq=False)
class BaseModel:
    """Nodes, and the names and values that their numbers stand for."""

    nodes: Nodes
    features: tuple[Feature, ...]
    """Only those that it tests."""
    target: Target
    columns: tuple[str, ...]
    """The columns that the learner could choose from, which name an array's at prediction."""
    header: tuple[str, ...]
    """Every column of the training table."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """How it was fitted. No prediction depends on this."""
    label_variants: Mapping[str, Value | None] = field(default_factory=dict)
    label_markers: tuple[str, ...] = ()
    """These two are to the target what `variants` and `markers` are to a feature."""

    def label_feature(self, name: str) -> Feature:
        """Return how to read a column of true labels."""
        variants, markers = self.label_variants, self.label_markers
        if isinstance(self.target, ClassTarget):
            classes = self.target.classes
            return Feature(name, "category", classes, variants=variants, markers=markers)
        feature = Feature(name, "number", spelling=self.target.spelling, markers=markers)
        size = math.hypot(*self.nodes.stats[0, :2])
        if self.target.unit == "%":
            return replace(feature, unit="percent", ceiling=_CEILING_FACTOR * size)
        return replace(feature, unit="plain") if size > 1 else feature

    def column_named(self, role: str, given: Any) -> str:
        """Return the name of a column, given by name or by its position in the training table."""
        name, header = one_column(role, given), self.header
        if isinstance(name, int) and str(name) not in header and -len(header) <= name < len(header):
            return header[name]
        return str(name)

    def inherited_weights(self, given: Mapping[str, Any]) -> dict[str, str]:
        """Return the training `weight` and `frequency`, unless the role or the column is given."""
        columns = {role: self.options.get(role) for role in ("weight", "frequency")}
        return {
            role: name
            for role, name in columns.items()
            if name and role not in given and name not in given.values()
        }

    @cached_property
    def values(self) -> ClassValues | QuantityValues:
        """What each node predicts, in numbers and in words."""
        return self.target.values(self.nodes)

    @property
    def class_values(self) -> ClassValues:
        """The values, for what only a tree of classes can do."""
        if isinstance(self.values, ClassValues):
            return self.values
        raise ModelError(
            f"This tree predicts the quantity {self.target.name!r}, so it has no classes or "
            "probabilities. Use predict, or fit again with task='classification'."
        )

    @property
    def quantity_values(self) -> QuantityValues:
        """The values, for what only a tree of a quantity can do."""
        if isinstance(self.values, QuantityValues):
            return self.values
        raise ModelError(f"This tree predicts the classes of {self.target.name!r}, not a quantity.")

    @property
    def shares_missing(self) -> bool:
        return False

    @cached_property
    def layouts(self) -> tuple[tuple[str, ...], ...]:
        """The orders in which unnamed columns may come at prediction."""
        unlabelled = tuple(name for name in self.header if name != self.target.name)
        return self.columns, unlabelled, self.header

    @cached_property
    def leaves_below(self) -> Array:
        """By node, the number of leaves in its subtree that hold training rows."""
        nodes = self.nodes
        return nodes.summed_up(((nodes.feature == LEAF) & ~nodes.is_empty).astype(np.int64))

    @property
    def n_leaves(self) -> int:
        return int(self.leaves_below[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(BaseModel):
    """A tree."""

    missing: MissingValues | None
    """Where a row of unknown value goes. None refuses it, in a tree made from a dict."""
    algorithm: AlgorithmName | None = None
    chosen_price: float | None = None
    """The `ccp_alpha` that cross-validation chose."""
    edits: tuple[str, ...] = ()
    """What was done to the tree after it was grown, in order and in whole sentences."""
    broken: tuple[str, ...] = ()
    """A sentence for each constraint among the `options` that the edited tree does not meet."""

    @property
    def shares_missing(self) -> bool:
        return self.missing == "shared"
