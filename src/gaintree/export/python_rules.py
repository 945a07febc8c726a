"""A rule set as a Python module that needs only the standard library."""

from gaintree.explain.rule_table import premise_text
from gaintree.export.python import column_lines, limit_text, template
from gaintree.model.conditions import Condition
from gaintree.model.rule_model import RuleModel
from gaintree.wording import printable

_READING = "# Reading a row's values.\n"
_OPENING = '''"""A rule set, exported by gaintree. It needs only the standard library.

Call predict(row) or predict_proba(row) with a dict that has a value for each of COLUMNS.
"""

from datetime import date, datetime, time, timedelta
from math import inf
from typing import Any

Row = dict[str, Any]
'''
_FUNCTIONS = '''

def predict(row: Row) -> Any:
    """Return the class for a dict of values. None and NaN are missing."""
    return _first_match(row)[0]


def predict_proba(row: Row) -> dict[Any, float]:
    """Return the probability of each class."""
    return dict(zip(CLASSES, _first_match(row)[1]))


def _first_match(row: Row) -> tuple[Any, list[float]]:
    """Return the class and the probabilities of the first rule that a row matches."""
    x = {column: _value(row, column) for column in COLUMNS}'''


def rules_to_python(model: RuleModel) -> str:
    lines = [
        _OPENING,
        f"# The rules predict {printable(model.target.name)}.",
        f"CLASSES = {list(model.target.classes)!r}",
        "",
        *column_lines(model.features),
        _FUNCTIONS,
    ]
    for number, premise in enumerate(model.premises, 1):
        tests = "\n        and ".join(map(_test, premise))
        lines += [
            f"    # Rule {number}: {premise_text(premise)}",
            f"    if (\n        {tests}\n    ):",
            f"        return {_result(model, number)}",
        ]
    lines += [f"    return {_result(model, model.default)}", "", ""]
    return "\n".join([*lines, _READING + template().partition(_READING)[2]])


def _result(model: RuleModel, leaf: int) -> str:
    return f"{model.values.prediction(leaf)!r}, {model.values.outputs[leaf].tolist()!r}"


def _test(condition: Condition) -> str:
    feature, value = condition.feature, f"x[{condition.feature.name!r}]"
    if condition.is_no_value:
        return f"{value} is None" if condition.or_missing else "False"
    if condition.is_any_value:
        return f"{value} is not None"
    if feature.categories:
        allowed = [*condition.categories(), *([None] if condition.or_missing else [])]
        return f"{value} in {{{', '.join(map(repr, allowed))}}}"
    test = value
    if condition.above is not None:
        test = f"{limit_text(feature, condition.above)} < {test}"
    if condition.at_most is not None:
        test = f"{test} <= {limit_text(feature, condition.at_most)}"
    return (
        f"({value} is None or {test})"
        if condition.or_missing
        else f"({value} is not None and {test})"
    )
