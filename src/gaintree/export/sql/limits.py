"""Refusing, with the way out, a query that its engine would reject."""

import re
from collections.abc import Sequence

from gaintree.errors import GaintreeError, notify
from gaintree.export.sql.engines import Engine
from gaintree.model.model import BaseModel

_SMALLER = "Grow a smaller tree, with max_leaves or algorithm='compact', or export it to Python."
_SPARK_NODES = 50
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( .*)?|(-?\d+ days?, )?\d+:\d\d:\d\d.*")
_OPERAND = re.compile(r"\[(?:[^]]|]])*]|'(?:[^']|'')*'|\d[\d.]*(?:e[-+]?\d+)?")


def check_names(names: Sequence[str], engine: Engine, remedy: str) -> None:
    """Check that the engine can hold these columns side by side."""
    seen: dict[str, str] = {}
    for name in names:
        check_text(name)
        if fault := _fault(name, engine):
            raise GaintreeError(f"{engine.title} cannot name a column {name!r}: {fault}. {remedy}")
        folded = _folded(name, engine)
        if folded in seen:
            raise GaintreeError(
                f"{engine.title} cannot tell the columns {seen[folded]!r} and {name!r} apart. "
                f"{remedy}"
            )
        seen[folded] = name


def safe_names(names: Sequence[str], engine: Engine) -> list[str]:
    """Return the names of outputs with an underscore for each character that the engine forbids."""
    for name in names:
        check_text(name)
    taken, safe = {_folded(name, engine) for name in names}, []
    for name in names:
        new_name, n_replaced = re.subn(engine.not_in_names, "_", name)
        while n_replaced and _folded(new_name, engine) in taken:
            new_name += "_"
        taken.add(_folded(new_name, engine))
        safe.append(new_name)
    return safe


def _folded(name: str, engine: Engine) -> str:
    if engine.names_fold == "ascii":
        return name.encode().lower().decode()
    return name if engine.names_fold == "never" else name.lower()


def _fault(name: str, engine: Engine) -> str | None:
    if not name:
        return "it is empty"
    size = len(name.encode() if engine.name_unit == "bytes" else name)
    if engine.longest_name and size > engine.longest_name:
        return f"it is longer than {engine.longest_name} {engine.name_unit}"
    found = re.search(engine.not_in_names, name)
    return f"{found[0]!r} is not allowed there" if found else None


def check_text(text: str) -> None:
    if found := re.search("[\0\ud800-\udfff]|__SQLGLOT__LB__", text):
        raise GaintreeError(
            f"SQL text cannot hold {found[0]!r} in {text!r}. "
            "Remove it and fit again, or export the model to Python."
        )


def warn_of_doubts(model: BaseModel, engine: Engine) -> None:
    if engine.generates_code and model.shares_missing and len(model.nodes) > _SPARK_NODES:
        notify(
            "Spark's code generator may give up on a tree this large, and then runs the query "
            f"very slowly. {_SMALLER}"
        )
    for feature in model.features:
        if feature.categories and all(_MOMENT.fullmatch(str(c)) for c in feature.categories):
            notify(
                f"The categories of {feature.name!r} are compared as text, such as "
                f"{feature.categories[0]!r}. If the table holds dates or times there, convert them."
            )


def check_width(n_columns: int, engine: Engine) -> None:
    if engine.most_columns and n_columns > engine.most_columns:
        raise GaintreeError(
            f"The query needs {n_columns:,} columns, and {engine.title} allows "
            f"{engine.most_columns:,}. Keep fewer columns, merge rare classes, or export the model "
            "to Python."
        )


def check_statement(sql: str, engine: Engine) -> None:
    if engine.generates_code and (found := re.search(r"\$\{.{0,20}", sql)):
        raise GaintreeError(
            f"Spark would replace {found[0]!r} by a variable, even inside quotes. "
            "Remove the ${ from that name or category and fit again, or export the model to Python."
        )
    if engine.most_operands and (count := len(_OPERAND.findall(sql))) > engine.most_operands:
        raise GaintreeError(
            f"The query needs {count:,} names and constants, and {engine.title} "
            f"allows {engine.most_operands:,}. {_SMALLER}"
        )
    if engine.most_bytes and (size := len(sql.encode())) > engine.most_bytes:
        raise GaintreeError(
            f"The query takes {size:,} bytes, and {engine.title} accepts {engine.most_bytes:,}. "
            f"{_SMALLER}"
        )
