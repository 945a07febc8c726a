"""The options that say what each column is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from gaintree.options.checks import columns, levels_by_column, one_column
from gaintree.options.declare import check_options, option


@dataclass(frozen=True)
class Roles:
    """What each column is for. In Python a column may also be given by position."""

    features: tuple[str, ...] | None = option(
        None, "Use only these columns; the earlier wins a tie.", check=columns, metavar="COL"
    )
    ignore: tuple[str, ...] = option((), "Leave these columns out.", check=columns, metavar="COL")
    include: tuple[str, ...] = option(
        (), "Keep a column that looks like an identifier.", check=columns, metavar="COL"
    )
    categorical: tuple[str, ...] = option(
        (),
        "Treat each value of these columns as a category.",
        check=columns,
        metavar="COL",
        python_help="That holds even if it is a number.",
    )
    ordered: Mapping[str, Sequence[Any]] | None = option(
        None,
        "Test a column's levels by their order, lowest first.",
        check=levels_by_column,
        metavar="COL=A,B,C",
    )
    weight: str | None = option(
        None,
        "A column of relative row weights.",
        check=one_column,
        metavar="COL",
        python_help="They are rescaled to mean 1.",
    )
    frequency: str | None = option(
        None, "A column of counts: 8 means eight rows.", check=one_column, metavar="COL"
    )
    exposure: str | None = option(
        None,
        "A column, such as years insured, by which a count is divided. It sets the Poisson loss.",
        check=one_column,
        metavar="COL",
    )

    def __post_init__(self) -> None:
        check_options(self)


ROLES = {declared.name: declared for declared in fields(Roles)}
