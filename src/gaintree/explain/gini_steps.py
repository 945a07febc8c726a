"""The worked calculation at every node of a CART tree that predicts classes."""

from typing import TYPE_CHECKING, Any

from gaintree.explain.arithmetic import worked_gini
from gaintree.explain.node_steps import NodeSteps
from gaintree.explain.splits import Split
from gaintree.i18n import marked, tr
from gaintree.model.impurity import gini_index, ginis
from gaintree.wording import figure

if TYPE_CHECKING:
    import polars as pl


class GiniSteps(NodeSteps):
    """Every node's Gini impurity, and the Gini index of each attribute's best test."""

    _scores = (("gain", marked("Decrease")),)

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per scored node and attribute: `gini_index`, and its `gain` on `gini`."""
        frame = self._score_frame().drop("penalty")
        frame = frame.with_columns(gini=ginis(self._model.nodes.stats)[frame["node"].to_numpy()])
        return frame.with_columns(gini_index=frame["gini"] - frame["gain"])

    def units(self) -> str:
        return tr(
            "A test's Gini index is the Gini impurity of its two branches, averaged by their rows."
        )

    def _summary(self, node: int) -> str:
        impurity = figure(float(ginis(self._model.nodes.stats[node])))
        return tr("{rows} ({classes}); Gini impurity {gini}.", gini=impurity, **self._counts(node))

    def _score_cells(self, node: int, candidate: Any) -> dict[str, str]:
        index = float(ginis(self._model.nodes.stats[node])) - candidate["gain"]
        return {tr("Gini index"): figure(index), **super()._score_cells(node, candidate)}

    def _worked(self, node: int, split: Split, candidate: Any) -> list[str]:
        return worked_gini(split)

    def _cut_cells(self, node: int, split: Split) -> dict[str, str]:
        ways = split.with_gaps_on_each_side(self._model.target)
        return {tr("Gini index"): figure(min(map(gini_index, ways)))}
