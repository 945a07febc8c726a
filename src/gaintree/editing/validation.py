"""The `validation` argument: a tree is grown in full, and then pruned on other labelled rows."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaintree.data.table import as_table
from gaintree.editing.rows import Source
from gaintree.errors import DataError, OptionError
from gaintree.files.inputs import READ_OPTIONS, is_path, source_paths
from gaintree.learn.prune.reduced_error import Comparison, HeldOut, Judge, Validation
from gaintree.learn.recipe import Recipe
from gaintree.learn.trace import Trace
from gaintree.model.edit import cut
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from gaintree.options import Options

_OTHER_PRUNING = ("ccp_alpha", "confidence", "subtree_raising", "max_leaves")


class ValidationRows:
    """A table like the training one or, where labels are given apart, a pair of rows and labels."""

    def __init__(self, validation: Any, target: Any, given: Mapping[str, Any]) -> None:
        self._data, self._given = validation, given
        self._keywords: dict[str, Any] = {}
        if hasattr(target, "__len__") and not isinstance(target, str):
            if not (isinstance(validation, tuple) and len(validation) == 2):
                raise OptionError(
                    "The labels are given apart from the table, so give validation=(rows, labels)."
                )
            self._data, self._keywords["target"] = validation
        if is_path(self._data):
            self._keywords |= {name: given[name] for name in given.keys() & READ_OPTIONS}
        self.paths: list[Path] = source_paths(self._data)

    def growing(self, options: Options) -> Options:
        """Return the options that grow the full tree, refusing any other way to size it."""
        if options.preset.pruner == "search":
            raise OptionError(
                "validation is an option of id3, c4.5 and cart, not of compact. "
                "Leave it out, or change the algorithm."
            )
        if not options.prune:
            raise OptionError("validation gives rows to prune on, but prune is off. Give only one.")
        if others := [name for name in _OTHER_PRUNING if self._given.get(name) is not None]:
            raise OptionError(f"validation and {others[0]} both say how to prune. Give only one.")
        return replace(options, prune=False)

    def pruned(self, full: Model, recipe: Recipe) -> Model:
        judge = self._judge(full)
        return _pruned(full, recipe, judge.pruning(), judge.weight)

    def traced(self, trace: Trace, recipe: Recipe) -> Trace:
        """Return the trace of a full tree, with its pruning."""
        judge, number = self._judge(trace.final), _positions(trace.final.nodes, trace.grown.nodes)
        pruning = judge.pruning()
        renumbered = (
            [each._replace(node=number[each.node]) for each in comparisons]
            for comparisons in (pruning, judge.stopping())
        )
        final = _pruned(trace.final, recipe, pruning, judge.weight)
        return replace(trace, final=final, validation=Validation(judge.weight, *renumbered))

    def _judge(self, model: Model) -> Judge:
        keywords = dict(self._keywords)
        try:
            if not is_path(self._data):
                table = as_table(self._data)
                if not table.is_named and len(table.names) == len(model.header):
                    keywords["columns"] = model.header
            rows = Source(model, self._data, keywords).rows()
        except DataError as error:
            raise DataError(f"The validation rows cannot be used. {error}") from None
        return Judge(model, HeldOut(rows.matrix, rows.labels, rows.weights, rows.exposure))


def _pruned(full: Model, recipe: Recipe, comparisons: list[Comparison], weight: float) -> Model:
    is_test = np.zeros(len(full.nodes), bool)
    is_test[[each.node for each in comparisons if each.is_kept]] = True
    is_test[0] |= recipe.constraints.first_feature is not None
    nodes, names = cut(full.nodes, is_test), [feature.name for feature in recipe.features]
    in_table = np.array([*(names.index(feature.name) for feature in full.features), LEAF])
    model = recipe.model(replace(nodes, feature=in_table[nodes.feature]))
    options = {**model.options, "validation_rows": weight}
    return replace(model, options=options | {"prune": True} if "prune" in options else options)


def _positions(part: Nodes, whole: Nodes) -> list[int]:
    """Return where each node of a tree lies in the one that it was cut from."""
    positions = [0]
    for node in np.flatnonzero(part.n_children).tolist():
        positions += whole.children(positions[node])
    return positions
