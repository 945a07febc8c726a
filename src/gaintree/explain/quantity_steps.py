"""The worked calculation at every node of a tree that predicts a quantity."""

from typing import TYPE_CHECKING

from gaintree.explain.document import Block, Heading, Lines
from gaintree.explain.steps import Steps
from gaintree.model.conditions import branch_condition
from gaintree.model.quantity import EXPOSURE
from gaintree.wording import amount_text, count_text, rows_text

if TYPE_CHECKING:
    import polars as pl

_MEANINGS = {
    "squared": "A test's gain is how much it lowers the mean squared error.",
    "poisson": "A test's gain is how much it lowers the Poisson deviance per row.",
}


class QuantitySteps(Steps):
    """Every node's mean and spread, and how much each attribute could lower its loss."""

    _scores = (("gain", "Gain"),)

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per scored node and attribute, with its `gain` and the node's figures."""
        frame, values = self._score_frame(), self._model.quantity_values
        nodes = frame["node"].to_numpy()
        return frame.drop("penalty").with_columns(
            mean=values.means[nodes], sd=values.spreads[nodes]
        )

    def _units(self) -> str:
        return _MEANINGS[self._model.quantity_values.target.loss]

    def _figure(self, score: float) -> str:
        return amount_text(score, score / 10)

    def _node_blocks(self, node: int) -> list[Block]:
        nodes, values = self._model.nodes, self._model.values
        blocks: list[Block] = [
            Heading(f"Node {node}: {self._place(node)}", 2),
            f"{rows_text(nodes.weight[node])}; {values.summary_text(node)}.",
        ]
        if nodes.n_children[node]:
            return [*blocks, *self._score_blocks(node), Lines(self._arithmetic(node))]
        is_constant = not self._model.quantity_values.spreads[node]
        why = "all its rows have one value" if is_constant else "no further test is worth its leaf"
        return [*blocks, f"Leaf {values.prediction_text(node)}: {why}."]

    def _arithmetic(self, node: int) -> list[str]:
        nodes, values = self._model.nodes, self._model.quantity_values
        lines, terms = [], []

        def mean(of: int) -> str:
            return amount_text(values.means[of], values.spreads[node] / 100)

        is_squared = values.target.loss == "squared"
        for child in nodes.children(node):
            rows, exposure = rows_text(nodes.weight[child]), nodes.stats[child, EXPOSURE]
            condition = branch_condition(self._model, child)
            lines.append(f"{condition}: {rows}; {values.summary_text(child)}")
            if is_squared:
                terms.append(f"{count_text(exposure)} × ({mean(child)} − {mean(node)})²")
            elif total := exposure * values.means[child]:
                terms.append(f"2 × {count_text(total)} × ln({mean(child)} / {mean(node)})")
        gain = self._trace.candidates["gain"][self._row_of[node], nodes.feature[node]]
        total_text = f"({' + '.join(terms) or 0}) / {count_text(nodes.weight[node])}"
        return [*lines, f"Gain = {total_text} = {self._figure(gain)}"]
