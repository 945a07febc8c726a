"""A few lines that sum up a tree."""

from gaintree.algorithms import ALGORITHMS
from gaintree.data.dataset import Overview
from gaintree.errors import counted
from gaintree.explain.advice import advice, as_flag
from gaintree.explain.importance import importances
from gaintree.explain.leaks import leak_warnings
from gaintree.explain.text import tree_text
from gaintree.model.conditions import has_branch_for_others, missing_note
from gaintree.model.model import BaseModel, Model
from gaintree.wording import percent, printable

_MOST_IMPORTANT = 5
_MOST_NAMED = 8
MOST_PRINTED_NODES, _TOP_NODES = 100_000, 100
_KIND_HEADINGS = {
    "number": "Numbers",
    "category": "Categories",
    "ordered": "Ordered categories",
    "date": "Dates",
    "datetime": "Dates with times",
    "instant": "Dates with times, in UTC",
    "time": "Times of day",
    "duration": "Durations",
}


def table_summary(table: Overview, model: BaseModel) -> str:
    """Say how a table was read: its rows, classes, column types, gaps and unused columns."""
    outcomes = model.values.summary_text(0)
    target, gaps = printable(model.target.name), table.gaps
    kind = "classes" if model.target.classes else "a quantity"
    lines = [
        f"Read {counted(table.n_rows, 'row')}. Target {target} ({outcomes}).",
        f"Task: {model.target.task}, which predicts {kind}.",
    ]
    for kind, heading in _KIND_HEADINGS.items():
        if names := [feature.name for feature in table.features if feature.kind == kind]:
            lines.append(f"{heading} ({len(names):,}): {_some(names)}.")
    worst = sorted((name for name in gaps if gaps[name]), key=lambda name: -gaps[name])
    lines.append(f"Missing cells: {_some([f'{name} {gaps[name]:,}' for name in worst]) or 'none'}.")
    if table.left_out:
        reasons = sorted(table.left_out.items(), key=lambda item: item[1], reverse=True)
        lines.append(f"Left out: {_some([f'{name} ({why})' for name, why in reasons])}.")
    return "\n".join(lines)


def _some(texts: list[str]) -> str:
    shown = ", ".join(map(printable, texts[:_MOST_NAMED]))
    return shown if len(texts) <= _MOST_NAMED else f"{shown} and {len(texts) - _MOST_NAMED:,} more"


def printout(model: Model) -> str:
    """Return the tree as text or, if nobody could scroll through that, only its top."""
    if len(model.nodes) <= MOST_PRINTED_NODES:
        return tree_text(model, None)
    depth = max(int(model.nodes.depth[_TOP_NODES]) - 1, 1)
    return f"{tree_text(model, depth)}\nThat is its top. gaintree show prints all of a saved tree."


def fit_summary(table: Overview, model: Model) -> str:
    """Return all that the `fit` command prints."""
    cautions = [*leak_warnings(model, table.dataset), *advice(model, table.dataset, as_flag)]
    parts = [printout(model), table_summary(table, model), tree_summary(model)]
    return "\n\n".join(filter(None, [*parts, "\n".join(cautions)]))


def tree_summary(model: Model) -> str:
    nodes = model.nodes
    title = ALGORITHMS[model.algorithm].title if model.algorithm else "Hand-made"
    lines = [
        f"{title} tree: {counted(model.n_leaves, 'leaf', 'leaves')}, "
        f"depth {len(nodes.levels) - 1}, "
        f"testing {len(model.features):,} of {counted(len(model.columns), 'column')}."
    ]
    if not model.target.is_counted:
        return lines[0]
    lines += model.values.training_fit_text()
    if model.features and (not model.shares_missing or has_branch_for_others(model)):
        lines.append(missing_note(model))
    ranked = [item for item in importances(model).items() if item[1] > 0][:_MOST_IMPORTANT]
    if ranked:
        shares = ", ".join(f"{printable(name)} {percent(share)}" for name, share in ranked)
        lines.append(f"Most informative: {shares}.")
    lines += [f"Edit {number}: {printable(edit)}" for number, edit in enumerate(model.edits, 1)]
    lines += map(printable, model.broken)
    return "\n".join(lines)
