"""Why an attribute won or lost at a node, and why a node stayed a leaf."""

import math

import numpy as np

from gaintree.arrays import EPSILON, Array
from gaintree.i18n import tr, tr_count
from gaintree.learn.criteria.candidates import (
    BELOW_AVERAGE,
    NOT_WORTH_A_THRESHOLD,
    TOO_FEW_CASES,
    TOO_MANY_GAPS,
)
from gaintree.learn.criteria.stopping import NEARLY_PURE, PURE, TOO_DEEP, TOO_SMALL, stop_reason
from gaintree.learn.settings import BRANCH_EACH
from gaintree.learn.trace import Trace
from gaintree.wording import count_text, rows_text

_TIE = 1e-9


def outcome(trace: Trace, candidates: Array, index: int, chosen: int) -> str:
    """Say what became of one of a node's candidates. `chosen` is negative at a leaf."""
    if trace.algorithm.pruner == "search":
        return tr("chosen by the search") if index == chosen else ""
    if trace.algorithm.pruner == "cost-complexity":
        return _in_cart(trace, candidates, index, chosen)
    candidate, by_ratio = candidates[index], trace.settings.by_gain_ratio
    if index == chosen:
        return tr("chosen: highest gain ratio") if by_ratio else tr("chosen: highest gain")
    if candidate["verdict"] == TOO_FEW_CASES:
        return _too_few(trace, index, candidate["split_info"])
    if candidate["verdict"] == NOT_WORTH_A_THRESHOLD:
        return tr_count(
            "not allowed: no gain after the cost of {n} cut",
            "not allowed: no gain after the cost of {n} cuts",
            int(candidate["n_cuts"]),
        )
    if candidate["verdict"] == TOO_MANY_GAPS:
        return tr("not allowed: too little gain for so many missing values")
    score = "gain_ratio" if by_ratio else "gain"
    if candidate["verdict"] == BELOW_AVERAGE:
        words = tr("gain below average")
    elif chosen < 0:
        return tr("no gain")
    elif candidates[chosen][score] - candidate[score] <= EPSILON:
        words = tr("tied: the earlier column wins")
    else:
        words = tr("lower gain ratio") if by_ratio else tr("lower gain")
    is_aside = by_ratio and candidate["many_valued"]
    return tr("{outcome}; many-valued", outcome=words) if is_aside else words


def _too_few(trace: Trace, index: int, split_info: float) -> str:
    settings, is_category = trace.settings, trace.grown.features[index].kind == "category"
    is_multiway = is_category and settings.categories == BRANCH_EACH
    if not settings.by_gain_ratio or (is_multiway and split_info < EPSILON):
        return tr("not allowed: one value here")
    if not is_category:
        return tr("not allowed: no cut leaves enough rows on both sides")
    return tr("not allowed: no two branches hold {rows} each", rows=rows_text(settings.min_cases))


def _in_cart(trace: Trace, candidates: Array, index: int, chosen: int) -> str:
    is_gini, gains = bool(trace.grown.target.classes), candidates["gain"]
    is_better = gains > gains[chosen] * (1 + _TIE)
    if is_better[index]:
        return tr("ruled out by a constraint")
    if index == chosen and is_better.any():
        return tr("chosen under the constraints")
    if index == chosen:
        return tr("chosen: lowest Gini index") if is_gini else tr("chosen: highest gain")
    if candidates["verdict"][index] == TOO_FEW_CASES:
        return tr("no test is allowed")
    if math.isclose(gains[index], gains[chosen], rel_tol=_TIE):
        return (
            tr("tied: the earlier column wins")
            if index > chosen
            else tr("ruled out by a constraint")
        )
    return tr("higher Gini index") if is_gini else tr("lower gain")


def why_leaf(trace: Trace, node: int, candidates: Array | None) -> str:
    """Say why growing stopped at a node. It has `candidates` only if they were scored."""
    model, settings = trace.grown, trace.settings
    stats, depth = model.nodes.stats[node], int(model.nodes.depth[node])
    if not model.target.classes and not model.quantity_values.spreads[node]:
        return tr("all its rows have one value")
    reasons = {
        PURE: tr("all its rows have one class"),
        TOO_DEEP: tr("it is at max_depth, {depth}", depth=settings.max_depth),
        NEARLY_PURE: tr("its errors weigh less than one row"),
        TOO_SMALL: tr(
            "too few rows to split; it takes {least}", least=count_text(2 * settings.min_cases)
        ),
    }
    if model.target.classes and np.count_nonzero(stats) == 1:
        return reasons[PURE]
    if trace.algorithm.pruner == "search":
        return tr("no further test is worth its leaf")
    if trace.algorithm.pruner == "cost-complexity":
        return reasons[TOO_DEEP] if depth == settings.max_depth else tr("no test is allowed")
    if candidates is None:
        return reasons[stop_reason(settings, stats, depth)]
    if TOO_MANY_GAPS in candidates["verdict"]:
        return tr("no test is allowed")
    if settings.by_gain_ratio:
        return tr("no test is both allowed and of any gain")
    return tr("no column separates its rows")
