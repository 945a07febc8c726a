"""Finding how a text file marks its cells: the separator, the quote, and any row names."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from typing import Any

from gaintree.files.raw_table import MOST_CELL_BYTES
from gaintree.files.typing.numbers import is_number

# The comma comes late because it also appears inside numbers and names, and so loses ties.
_CANDIDATES = "\t;|,，；"


def records(lines: Iterable[str], separator: str, quote: str = '"', *, strict: bool = False) -> Any:
    """Return a `csv.reader` that allows spaces around quoted cells."""
    # The limit belongs to the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MOST_CELL_BYTES))
    padded = _unpadded(lines, separator, quote)
    return csv.reader(
        padded, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=strict
    )


def _unpadded(lines: Iterable[str], separator: str, quote: str) -> Iterator[str]:
    after_quote = re.compile(
        rf"(?<!{quote})((?:{quote}{quote})*{quote}) +(?={re.escape(separator)}|$)"
    )
    for line in lines:
        if separator == " ":
            yield line.replace("\t", " ").strip() + "\n"
        else:
            yield after_quote.sub(r"\1", line) if f"{quote} " in line else line


def find_separator(lines: list[str]) -> str:
    """Return the separator that gives the most lines the same number of cells.

    >>> find_separator(["Prices, 2026", "item;price", "tea;2,5", "rice;1,75"])
    ';'
    """
    filled = [line.strip() for line in lines if line.strip()]
    if not re.search(f"[{_CANDIDATES}]", filled[0]) and all(map(is_number, filled[1:])):
        return " " if " " in filled[0] and _is_spaced(filled) else ";"
    text = "".join(lines)
    scores = {mark: _agreement(lines, mark) for mark in _CANDIDATES if mark in text}
    best = max(scores, key=scores.__getitem__, default=",")
    if scores.get(best, 0) < len(filled) and _is_spaced(filled):
        return " "
    if scores.get(best):
        return best
    return ","


def find_quote(lines: list[str], separator: str) -> str:
    """Return the single quote if it encloses every word of the first row, or else the double."""
    first = next((line for line in lines if separator in line), lines[0]).strip()
    mark = re.escape(separator)
    if not re.search(rf"(?:^|{mark}) *'", first) or re.search(
        rf'(?m)(?:^|{mark})"', "".join(lines)
    ):
        return '"'
    unquoted = re.sub("'[^']*'", "", first).split(separator)
    return "'" if all(is_number(cell) for cell in map(str.strip, unquoted) if cell) else '"'


def has_row_names(lines: list[str], separator: str) -> bool:
    """Say whether each row begins with a name that has no heading, as R's write.table has it."""
    lines = [line for line in lines if line.strip()]
    header, *rows = _rows(lines, separator) or [[]]
    if {len(row) for row in rows} != {len(header) + 1} or not any(row[-1] for row in rows):
        return False
    names = [row[0] for row in rows]
    if all(line.startswith('"') for line in lines):
        return len(set(names)) == len(names)
    return len(names) > 2 and names == [str(number) for number in range(1, len(names) + 1)]


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return [row for row in records(lines, separator) if "".join(row).strip()]
    except csv.Error:
        return []


def _agreement(lines: list[str], separator: str) -> int:
    """Return how many rows have the commonest width, or 0 if the table is not split by this."""
    rows = list(dropwhile(lambda row: len(row) == 1, _rows(lines, separator)))
    split = [row for row in rows if len(row) > 1]
    if not split or 2 * len(split) < len(rows):
        return 0
    if 2 * sum(not row[-1] for row in split) > len(split):  # the header may lack the trailing one
        split = [row if row[-1] else row[:-1] for row in split]
    return max(Counter(map(len, split)).values())


def _is_spaced(lines: list[str]) -> bool:
    """Say whether spaces separate columns, and are not just inside the texts of one column."""
    rows = _rows(lines, " ")
    if len(rows) < 2 or len(rows[0]) < 2:
        return False
    if len({len(row) for row in rows}) > 1:
        return not re.search(f"[{_CANDIDATES}]", lines[0]) and has_row_names(lines, " ")
    if re.search(f"[{_CANDIDATES}]", lines[0]):
        return False
    return len(rows[0]) > 2 or any(map(is_number, rows[1]))
