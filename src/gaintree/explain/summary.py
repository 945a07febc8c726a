"""A few lines that sum up a tree."""

from gaintree.algorithms import ALGORITHMS
from gaintree.data.dataset import Overview
from gaintree.explain.advice import advice, as_flag
from gaintree.explain.importance import importances
from gaintree.explain.leaks import leak_warnings
from gaintree.explain.text import tree_text
from gaintree.i18n import marked, tr, tr_count
from gaintree.model.conditions import has_branch_for_others, missing_note
from gaintree.model.model import BaseModel, Model
from gaintree.wording import leaves_text, name_list, percent, printable, rows_text, series

_MOST_IMPORTANT = 5
_MOST_NAMED = 8
MOST_PRINTED_NODES, _TOP_NODES = 100_000, 100
_KIND_HEADINGS = {
    "number": marked("Numbers"),
    "category": marked("Categories"),
    "ordered": marked("Ordered categories"),
    "date": marked("Dates"),
    "datetime": marked("Dates with times"),
    "instant": marked("Dates with times, in UTC"),
    "time": marked("Times of day"),
    "duration": marked("Durations"),
}


def table_summary(table: Overview, model: BaseModel) -> str:
    """Say how a table was read: its rows, classes, column types, gaps and unused columns."""
    outcomes = model.values.summary_text(0)
    target, gaps = printable(model.target.name), table.gaps
    lines = [
        tr(
            "Read {rows}. Target {target} ({outcomes}).",
            rows=rows_text(table.n_rows),
            target=target,
            outcomes=outcomes,
        ),
        tr("Task: classification, which predicts classes.")
        if model.target.classes
        else tr("Task: regression, which predicts a quantity."),
    ]
    for kind, heading in _KIND_HEADINGS.items():
        if names := [feature.name for feature in table.features if feature.kind == kind]:
            lines.append(
                tr(
                    "{kind} ({n:,}): {columns}.",
                    kind=tr(heading),
                    n=len(names),
                    columns=_some(names),
                )
            )
    worst = sorted((name for name in gaps if gaps[name]), key=lambda name: -gaps[name])
    counts = _some([f"{name} {gaps[name]:,}" for name in worst])
    lines.append(
        tr("Missing cells: {counts}.", counts=counts) if counts else tr("Missing cells: none.")
    )
    if table.left_out:
        reasons = sorted(table.left_out.items(), key=lambda item: item[1], reverse=True)
        columns = [tr("{column} ({reason})", column=name, reason=tr(why)) for name, why in reasons]
        lines.append(tr("Left out: {columns}.", columns=_some(columns)))
    return "\n".join(lines)


def _some(texts: list[str]) -> str:
    shown = name_list(map(printable, texts[:_MOST_NAMED]))
    if len(texts) <= _MOST_NAMED:
        return shown
    return tr("{some} and {n:,} more", some=shown, n=len(texts) - _MOST_NAMED)


def printout(model: Model) -> str:
    """Return the tree as text or, if nobody could scroll through that, only its top."""
    if len(model.nodes) <= MOST_PRINTED_NODES:
        return tree_text(model, None)
    depth = max(int(model.nodes.depth[_TOP_NODES]) - 1, 1)
    return "\n".join(
        [tree_text(model, depth), tr("That is its top. gaintree show prints all of a saved tree.")]
    )


def fit_summary(table: Overview, model: Model) -> str:
    """Return all that the `fit` command prints."""
    cautions = [*leak_warnings(model, table.dataset), *advice(model, table.dataset, as_flag)]
    parts = [printout(model), table_summary(table, model), tree_summary(model)]
    return "\n\n".join(filter(None, [*parts, "\n".join(cautions)]))


def tree_summary(model: Model) -> str:
    nodes = model.nodes
    lines = [
        tr_count(
            "{algorithm} tree: {leaves}, depth {depth}, testing {tested:,} of {n} column.",
            "{algorithm} tree: {leaves}, depth {depth}, testing {tested:,} of {n} columns.",
            len(model.columns),
            algorithm=tr(ALGORITHMS[model.algorithm].title) if model.algorithm else tr("Hand-made"),
            leaves=leaves_text(model.n_leaves),
            depth=len(nodes.levels) - 1,
            tested=len(model.features),
        )
    ]
    if not model.target.is_counted:
        return lines[0]
    if model.chosen_price is not None:
        lines.append(tr("Cross-validation chose ccp_alpha = {price:g}.", price=model.chosen_price))
    lines += model.values.training_fit_text()
    if model.features and (not model.shares_missing or has_branch_for_others(model)):
        lines.append(missing_note(model))
    ranked = [item for item in importances(model).items() if item[1] > 0][:_MOST_IMPORTANT]
    if ranked:
        shares = series(f"{printable(name)} {percent(share)}" for name, share in ranked)
        lines.append(tr("Most informative: {shares}.", shares=shares))
    lines += [f"Edit {number}: {printable(edit)}" for number, edit in enumerate(model.edits, 1)]
    lines += map(printable, model.broken)
    return "\n".join(lines)
