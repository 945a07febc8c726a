"""The reasons for many rows at once, as a column of text.

Each leaf's wording is made once, as the fixed pieces between which a row's own values go.
"""

import math

import numpy as np
import polars as pl

from gaintree.arrays import Array
from gaintree.data.matrix import Matrix
from gaintree.data.schema import Feature
from gaintree.explain.reasons import MISSING_WORD, own_value_text
from gaintree.model.match import AnyPredictor, paths_of
from gaintree.model.predict import Predictor
from gaintree.model.rule_model import RuleModel
from gaintree.wording import percent

_MOST_BRANCHES = 8
_NONE = -1
_PERCENTS = pl.Series([f"{percent(min(max(n, 0.1), 999.9) / 1000)}: " for n in range(1001)])


def _value_text(feature: Feature, number: float) -> str:
    # Once coded, a category not seen in training cannot be told from a missing one.
    if math.isnan(number) and feature.kind in ("category", "ordered"):
        return f"{MISSING_WORD} or unseen"
    return own_value_text(feature, number)


class ReasonWriter:
    """Words the reasons of one model, batch by batch."""

    def __init__(self, predictor: AnyPredictor) -> None:
        self._predictor, self._model = predictor, predictor.model
        self._paths = paths_of(self._model)
        self._index = {feature.name: index for index, feature in enumerate(self._model.features)}
        self._wordings: dict[tuple[int, bool], tuple[list[str], list[int]]] = {}

    def reasons(self, matrix: Matrix, stops: Array) -> pl.Series:
        """Return each row's reason. `stops` is what `Predictor.stops` gave."""
        is_whole = self._model.nodes.n_children[stops] == 0
        whole, shared = np.flatnonzero(is_whole), np.flatnonzero(~is_whole)
        reasons = self._word(matrix, whole, stops[whole], all_known=True)
        if len(shared):
            reasons.append(self._word_shared(matrix, shared))
            reasons = reasons.gather(np.argsort(np.concatenate([whole, shared]), kind="stable"))
        return reasons.alias("reason")

    def _word_shared(self, matrix: Matrix, rows: Array) -> pl.Series:
        assert isinstance(self._predictor, Predictor)  # only a tree shares rows
        leaves, portions, n_leaves = self._predictor.main_leaves(matrix, rows, _MOST_BRANCHES)
        index, place = portions.nonzero()
        texts = self._word(matrix, rows[index], leaves[index, place], all_known=False)
        shares = _PERCENTS.gather(np.rint(portions[index, place] * 1000).astype(np.int64))
        branches = pl.DataFrame(
            {"row": index, "share": shares, "text": texts, "n": n_leaves[index]}
        )
        text = pl.when(pl.col("n") > 1).then(pl.col("share") + pl.col("text")).otherwise("text")
        by_row = (
            branches.with_columns(text=text)
            .set_sorted("row")
            .group_by("row", maintain_order=True)
            .agg(pl.col("text").str.join(" | "), pl.col("n").first() - _MOST_BRANCHES)
        )
        more = pl.when(pl.col("n") > 0).then(pl.format(" | {} more", "n"))
        return by_row.select(pl.concat_str("text", more, ignore_nulls=True)).to_series()

    def _word(self, matrix: Matrix, rows: Array, leaves: Array, all_known: bool) -> pl.Series:
        if not len(rows):
            return pl.Series([], dtype=pl.String)
        is_reached = np.bincount(leaves) > 0
        which = (np.cumsum(is_reached) - 1)[leaves]
        wordings = [self._wording(leaf, all_known) for leaf in np.flatnonzero(is_reached).tolist()]
        n_values = max(len(features) for _, features in wordings)
        parts = []
        for slot in range(n_values + 1):
            pieces = [texts[slot] if slot < len(texts) else "" for texts, _ in wordings]
            parts.append(pl.Series(pieces).gather(which))
            if slot < n_values:
                features = np.array(
                    [own[slot] if slot < len(own) else _NONE for _, own in wordings]
                )
                parts.append(self._values(matrix, features[which], rows))
        frame = pl.DataFrame({str(position): part for position, part in enumerate(parts)})
        return frame.select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()

    def _wording(self, leaf: int, all_known: bool) -> tuple[list[str], list[int]]:
        """Return a leaf's pieces of text, and the feature whose value follows each but the last."""
        if (leaf, all_known) not in self._wordings:
            texts, features = [self._opening(leaf)], []
            for position, condition in enumerate(self._paths[leaf]):
                texts[-1] += f"; {condition}" if position else str(condition)
                if condition.or_missing or not (all_known and condition.is_one_category):
                    texts[-1] += " (is "
                    texts.append(")")
                    features.append(self._index[condition.feature.name])
            texts[-1] += f" → {self._model.values.evidence_text(leaf)}"
            self._wordings[leaf, all_known] = texts, features
        return self._wordings[leaf, all_known]

    def _opening(self, leaf: int) -> str:
        if not isinstance(self._model, RuleModel):
            return "" if leaf else "always"
        return "no rule matches" if leaf == self._model.default else f"rule {leaf}: "

    def _values(self, matrix: Matrix, features: Array, rows: Array) -> pl.Series:
        """Return one value of each row as text, or null where its feature is _NONE."""
        values = matrix.at(features, rows)
        is_number = np.array([f.kind == "number" for f in self._model.features] + [False])[features]
        known = is_number & ~np.isnan(values)
        texts = pl.Series(values[known]).cast(pl.String).str.strip_suffix(".0")
        positions = np.cumsum(known)
        positions[~known] = 1 + len(texts)
        positions[features == _NONE] = 0
        words = [MISSING_WORD]
        for index in np.flatnonzero(np.bincount(features[~is_number] + 1)[1:]).tolist():
            own = features == index
            distinct, inverse = np.unique(values[own], return_inverse=True)
            positions[own] = 1 + len(texts) + len(words) + inverse
            words += [_value_text(self._model.features[index], n) for n in distinct.tolist()]
        nothing = pl.Series([None], dtype=pl.String)
        return pl.concat([nothing, texts, pl.Series(words)], rechunk=True).gather(positions)
