"""The fixed part of an exported Python module.

`python.py` puts a tree between its two markers and, for a quantity, replaces the parts for classes.
`python_rules.py` takes the last part, which reads a row.
"""

# start
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import inf
from typing import Any

Row = dict[str, Any]


@dataclass
class Branch:
    node: int
    share: float  # of a row whose value is unknown
    values: tuple[Any, ...] = ()  # none: every known category that no other branch lists


@dataclass
class Threshold:
    column: str
    limit: Any
    at_most: Branch
    above: Branch


@dataclass
class Categories:
    column: str
    branches: list[Branch]


# classes
@dataclass
class Leaf:
    probabilities: tuple[float, ...]
    merits: tuple[float, ...] = ()  # what the class is chosen by, if not the probabilities


# classes
# tree
CLASSES: list[Any] = []
HAS_COUNTS = True
COLUMNS: dict[str, Any] = {}
READ_AS: dict[str, dict[Any, Any]] = {}
TREE: dict[int, Threshold | Categories | Leaf] = {}
# tree


# classes
def predict(row: Row) -> Any:
    """Return the class for a dict of values. None and NaN are missing."""
    merits = _mix([(part, leaf.merits or leaf.probabilities) for part, leaf in _leaves(row)])
    best = max(merits)
    return next(CLASSES[at] for at, merit in enumerate(merits) if merit >= best - 1e-6)


def predict_proba(row: Row) -> dict[Any, float]:
    """Return the probability of each class."""
    if not HAS_COUNTS:
        raise ValueError("This tree has no training counts, so it gives no probabilities.")
    mixed = _mix([(part, leaf.probabilities) for part, leaf in _leaves(row)])
    return {CLASSES[at]: probability for at, probability in enumerate(mixed)}


def _mix(parts: list[tuple[float, tuple[float, ...]]]) -> list[float]:
    return [sum(part * each[at] for part, each in parts) for at in range(len(CLASSES))]


# classes
def apply(row: Row) -> int:
    """Return the id of a row's leaf. Where it would be shared, it takes the heaviest branch."""
    values = {column: _value(row, column) for column in COLUMNS}
    at = next(iter(TREE))
    while not isinstance(node := TREE[at], Leaf):
        at = max(_branches(node, values[node.column], row), key=lambda taken: taken[0])[1]
    return at


def _leaves(row: Row) -> list[tuple[float, Leaf]]:
    """Return the leaves that a row reaches, and the part of the row that reaches each."""
    values = {column: _value(row, column) for column in COLUMNS}
    root = next(iter(TREE.values()))
    leaves, pending = [], [(1.0, root)]
    while pending:
        part, node = pending.pop()
        if isinstance(node, Leaf):
            leaves.append((part, node))
            continue
        taken = _branches(node, values[node.column], row)
        pending += [(part * share, TREE[child]) for share, child in taken]
    return leaves


def _branches(test: Threshold | Categories, value: Any, row: Row) -> list[tuple[float, int]]:
    """Return the share of a row that goes to each node below a test."""
    branches = [test.at_most, test.above] if isinstance(test, Threshold) else test.branches
    branch = None
    if value is not None and isinstance(test, Threshold):
        branch = test.at_most if test.limit == inf or value <= test.limit else test.above
    elif value is not None:
        branch = next((b for b in branches if value in b.values or not b.values), None)
    if branch:
        return [(1.0, branch.node)]
    if not HAS_COUNTS:
        raise ValueError(
            f"This tree has no branch for {test.column} = {_cell(row, test.column)!r}."
        )
    return [(b.share, b.node) for b in branches if b.share]


# Reading a row's values.
def _cell(row: Row, column: str) -> Any:
    """Return what a row holds for a column, whose heading may have spaces around it."""
    keys = [column] if column in row else [key for key in row if str(key).strip() == column]
    if len(keys) != 1:
        raise ValueError(f"The row has no {column!r}. Give None if its value is missing.")
    return row[keys[0]]


def _value(row: Row, column: str) -> Any:
    """Return a row's value in the form that is compared, or None if it is unknown."""
    value, read_as = _cell(row, column), READ_AS.get(column, {})
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if value in read_as:
        return read_as[value]
    value = _typed(value, column)
    return read_as.get(value, value)


def _typed(value: Any, column: str) -> Any:
    kind = COLUMNS[column]
    if hasattr(value, "to_pydatetime"):  # microseconds are compared
        value = value.to_pydatetime(warn=False)
    if isinstance(kind, set):
        if type(value).__name__ == "Decimal" and value not in kind:
            value = float(value) if float(value) in kind else str(value)
        if isinstance(value, (date, time, timedelta)) or value in (inf, -inf):
            value = str(value).removesuffix(" 00:00:00")
        return value if value in kind else None
    if kind is float and not isinstance(value, str):
        return float(value)
    if isinstance(value, str) and kind in (date, datetime, time):
        value = (time if kind is time else datetime).fromisoformat(value)
    if kind is date and isinstance(value, datetime):
        return value.date()
    if kind is datetime and type(value) is date:
        return datetime.combine(value, time())
    if not isinstance(value, kind):
        raise ValueError(f"{column!r} must be a {kind.__name__}, not {value!r}.")
    return value
