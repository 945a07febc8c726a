"""Pruning on validation rows, and what stopping early would have done in its place."""

from collections.abc import Callable

from gaintree.explain.document import Block, Grid, Heading
from gaintree.i18n import tr, tr_count
from gaintree.learn.prune.reduced_error import Comparison, Validation
from gaintree.learn.trace import Trace
from gaintree.model.quantity import QuantityTarget
from gaintree.wording import aligned_percent, amount_text, count_text, leaves_text, rows_text


class ValidationSteps:
    """Shows the nodes down to `depth`. `place` words a node's conditions."""

    def __init__(
        self, trace: Trace, validation: Validation, depth: int, place: Callable[[int], str]
    ) -> None:
        self._nodes, self._target = trace.grown.nodes, trace.final.target
        self._validation, self._depth, self._place = validation, depth, place

    def pruning(self) -> list[Block]:
        if not (comparisons := self._validation.pruning):
            return []
        method = tr(
            "From the leaves up, each test is tried as a leaf, and stays only if the whole tree "
            "does better with it on the validation set of {rows}. The figures are the {measure}.",
            rows=rows_text(self._validation.weight),
            measure=self._measure(),
        )
        rows = [
            (each, each.as_test, each.as_leaf, tr("kept") if each.is_kept else tr("made a leaf"))
            for each in comparisons
        ]
        summary = tr(
            "Pruning takes the {measure} from {before} to {after}.",
            measure=self._measure(),
            before=self._figure(comparisons[0].as_test),
            after=self._figure(_final_loss(comparisons)),
        )
        return [method, *self._table(tr("Before pruning"), tr("After pruning"), rows), summary]

    def stopping(self) -> list[Block]:
        if not (comparisons := self._validation.stopping):
            return []
        method = tr(
            "For comparison, pre-pruning goes from the root down, and splits a node only if that "
            "test by itself does better on the validation set."
        )
        rows = [
            (each, each.as_leaf, each.as_test, tr("split") if each.is_kept else tr("not split"))
            for each in comparisons
        ]
        tests = [each.node for each in comparisons if each.is_kept]
        children = [child for test in tests for child in self._nodes.children(test)]
        n_leaves = 1 + sum(not self._nodes.is_empty[child] for child in children) - len(tests)
        summary = tr(
            "That would give {leaves}, and the {measure} would be {figure}.",
            leaves=leaves_text(n_leaves),
            measure=self._measure(),
            figure=self._figure(_final_loss(comparisons)),
        )
        table = self._table(tr("Before splitting"), tr("After splitting"), rows)
        return [Heading(tr("Stopping early")), method, *table, summary]

    def _table(
        self, before: str, after: str, rows: list[tuple[Comparison, float, float, str]]
    ) -> list[Block]:
        cells = [
            [
                str(each.node),
                self._place(each.node),
                count_text(each.weight),
                self._figure(first),
                self._figure(second),
                outcome,
            ]
            for each, first, second, outcome in rows
            if self._nodes.depth[each.node] <= self._depth
        ]
        header = [tr("Node"), tr("Where"), tr("Validation rows"), before, after, tr("Outcome")]
        return [
            Grid(header, cells, "rlrrrl"),
            *hidden_decisions(len(rows) - len(cells), self._depth),
        ]

    def _measure(self) -> str:
        if isinstance(self._target, QuantityTarget):
            is_squared = self._target.loss == "squared"
            return tr("mean squared error") if is_squared else tr("mean Poisson deviance")
        return tr("accuracy") if self._target.costs is None else tr("mean cost")

    def _figure(self, loss: float) -> str:
        if self._target.classes and self._target.costs is None:
            return aligned_percent(min(max(1 - loss, 0), 1))
        return amount_text(loss, self._validation.pruning[0].as_test / 100)


def _final_loss(comparisons: list[Comparison]) -> float:
    last = comparisons[-1]
    return last.as_test if last.is_kept else last.as_leaf


def hidden_decisions(count: int, depth: int) -> list[Block]:
    if not count:
        return []
    return [
        tr_count(
            "Not shown: {n} decision below depth {depth}.",
            "Not shown: {n} decisions below depth {depth}.",
            count,
            depth=depth,
        )
    ]
