"""The scores of every attribute at every node, as a data frame."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from gaintree.learn.criteria.candidates import ADMISSIBLE, BELOW_AVERAGE, TOO_FEW_CASES
from gaintree.learn.settings import BRANCH_EACH
from gaintree.learn.trace import Trace

if TYPE_CHECKING:
    import polars as pl


def score_frame(trace: Trace, scores: Iterable[str]) -> "pl.DataFrame":
    """Return a row per scored node and attribute, with the named fields of its candidate."""
    import polars as pl

    nodes, features = trace.grown.nodes, trace.grown.features
    candidates, n_rows = trace.candidates.ravel(), len(trace.scored)
    node, feature = (
        trace.scored.repeat(len(features)),
        np.tile(np.arange(len(features)), n_rows),
    )
    is_numeric = np.array([each.kind != "category" for each in features])[feature]
    has_scores = is_scored(trace, candidates, is_numeric)
    figures = {
        name: np.where(has_scores, candidates[name], np.nan)
        for name in ("gain", "split_info", "gain_ratio", "penalty")
    }
    columns = {
        "node": node,
        "feature": pl.Series([each.name for each in features]).gather(feature),
        **{name: figures[name] for name in scores},
        "chosen": nodes.feature[node] == feature,
        "admissible": np.isin(candidates["verdict"], (ADMISSIBLE, BELOW_AVERAGE)),
        "threshold": np.where(is_numeric, trace.values.ravel(), np.nan),
        "penalty": figures["penalty"],
        "depth": nodes.depth[node],
        "rows": nodes.weight[node],
    }
    return pl.DataFrame(columns, nan_to_null=True)


def is_scored(trace: Trace, candidates: Any, is_numeric: Any) -> Any:
    needs_cut = is_numeric | (trace.settings.categories != BRANCH_EACH)
    return ~((candidates["verdict"] == TOO_FEW_CASES) & needs_cut)
