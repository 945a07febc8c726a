"""What often trips up someone who has typed in a textbook's table."""

from collections.abc import Sequence

from gaintree.data.column import Column
from gaintree.errors import listed, notify
from gaintree.i18n import tr

TEXTBOOK_ROWS = 50
"""A table of at most this many rows may be from a course."""

_DASHES = ("-", "–", "—", "－")


def report_dashes(columns: Sequence[Column]) -> None:
    """Point out a dash among a file's categories, unless a plus shows it to be a sign."""
    for dash in _DASHES:
        names = [
            column.name
            for column in columns
            if len(column.values) <= TEXTBOOK_ROWS
            and column.kind == "category"
            and dash in column.categories
            and not {"+", "＋"} & set(column.categories)
        ]
        if names:
            notify(
                tr(
                    "{dash!r} is read as a category of {names}. If it marks a missing value, "
                    "give --missing {dash}, or missing={dash!r} in Python.",
                    dash=dash,
                    names=listed(names),
                )
            )
