"""Finding the table in a sheet or a delimited file: its header, and the rows that are not data."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from gaintree.data.variants import SPACES, trimmed
from gaintree.errors import DataError, counted, notify
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import Chunk
from gaintree.files.typing.dates import is_moment
from gaintree.files.typing.markers import PLACEHOLDERS
from gaintree.files.typing.numbers import is_number
from gaintree.files.typing.text_column import shortened

OPENING_ROWS = 60
"""How many rows to show `find_layout`."""
_MOST_TITLE_ROWS = 30
_COLUMNS_JUDGED = 50
MOST_FOOTER_ROWS = 10
_TOTAL = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|totaal|totale|итого"
    r"|合 *计|总 *计|合計|總計) ?[:：]?",
    re.IGNORECASE,
)
_ORANGE_TYPES = {"c", "d", "s", "t", "continuous", "discrete", "string", "time"}
_ORANGE_ROLES = {"", "c", "m", "i", "w", "class", "meta", "ignore", "weight"}

Row = Sequence[str]


class Layout(NamedTuple):
    """The headings, which are empty without a header, and how many rows precede the data."""

    headings: list[str]
    n_above: int


def find_layout(opening: Sequence[Row], options: ReadOptions, source: str) -> Layout:
    """Find the header among a file's first rows, and say what is left out around it."""
    skipped = options.skip_rows or 0
    rows = {at: [trimmed(cell) for cell in row] for at, row in enumerate(opening) if at >= skipped}
    rows = {at: row for at, row in rows.items() if any(row)}
    if not rows:
        raise DataError(f"{source} has no table{' below --skip-rows' if skipped else ' in it'}.")
    top = min(rows)
    if options.skip_rows is None and options.header:
        _refuse_orange_header(rows.get(top + 1, []), rows.get(top + 2, []), top + 2, source)
    if options.skip_rows is None:
        top = _header_row(rows) if options.header else _first_data_row(rows)
    if titles := [row for at, row in rows.items() if at < top]:
        notify(
            f"Left out {counted(len(titles), 'row')} above the table in {source}, starting with "
            f"{_quoted(titles[0])}. If the table does not begin in row {top + 1}, pass --skip-rows."
        )
    if not options.header:
        return Layout([], top)
    later = [at for at in rows if at > top and rows[at] != rows[top]]
    below = [rows[at] for at in later]
    if options.skip_rows is None and _is_data(rows[top], below):
        raise DataError(
            f"Row {top + 1} of {source} ({_quoted(rows[top])}) looks like data, not column names. "
            f"Pass --no-header, or --skip-rows {top} if it is the header."
        )
    if below and _is_subheading(below[0], below[1:]):
        notify(
            f"Left out row {later[0] + 1} of {source} ({_quoted(below[0])}), "
            "which looks like units or a second header."
        )
        return Layout(rows[top], later[0] + 1)
    return Layout(rows[top], top + 1)


def _refuse_orange_header(types: Row, roles: Row, number: int, source: str) -> None:
    if len(types) < 2 or not set(roles) <= _ORANGE_ROLES:
        return
    are_types = set(types) <= _ORANGE_TYPES and (any(roles) or max(map(len, types)) > 1)
    if "" in (roles or [""]) and (are_types or "class" in roles):
        raise DataError(
            f"Rows {number} and {number + 1} of {source} give types and roles, as Orange writes "
            "them. Delete both, and give the roles with --target and --ignore. If they are data, "
            f"pass --skip-rows {number - 2}."
        )


def _quoted(row: Sequence[str | None]) -> str:
    return repr(shortened(", ".join(cell for cell in row if cell)))


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_moment(cell)


def _under(position: int, below: Sequence[Row]) -> list[str]:
    cells = (row[position] for row in below if position < len(row))
    return [cell for cell in cells if cell.lower() not in PLACEHOLDERS]


def _over_values(row: Row, below: Sequence[Row]) -> list[str]:
    """Return the cells of a row that stand over numbers or dates."""
    columns = ((cell, _under(at, below[:8])) for at, cell in enumerate(row[:_COLUMNS_JUDGED]))
    return [cell for cell, under in columns if under and all(map(_is_value, under))]


def _is_word(cell: str) -> bool:
    return cell.lower() not in PLACEHOLDERS and not _is_value(cell)


def _could_be_names(row: Row, below: Sequence[Row]) -> bool:
    """Say whether a row has no number, and nothing that comes again in its column."""
    cells = enumerate(row[:_COLUMNS_JUDGED])
    return not any(cell and (_is_value(cell) or cell in _under(at, below)) for at, cell in cells)


def _first_data_row(rows: dict[int, list[str]]) -> int:
    """Pass over titles: lines of a single cell, or of one word that a sheet has padded."""
    cells = list(rows.values())
    for at, (number, row) in enumerate(rows.items(), 1):
        is_padded = len(row) > 2 and not any(row[1:]) and _could_be_names(row, cells[at:])
        if len(row) > 1 and not (is_padded and _is_word(row[0])):
            return number
    return min(rows)


def _header_row(rows: dict[int, list[str]]) -> int:
    numbers, cells = list(rows), list(rows.values())
    header = numbers[0]
    for at, (before, number) in enumerate(pairwise(numbers[:_MOST_TITLE_ROWS]), 1):
        if _heads_table(cells[at], cells[:at], cells[at + 1 :], after_gap=number > before + 1):
            header = number
        elif _filled(cells[at]) > 2 and _filled(cells[at - 1]) > 2 and at > 5:
            break
    return header


def _heads_table(row: Row, above: Sequence[Row], below: Sequence[Row], after_gap: bool) -> bool:
    """Say whether a row is a likelier header than every row above it."""
    width, widest = _filled(row), max(map(_filled, above))
    if widest == 1:
        # An index column has no heading, so ",label" is a header and not a title.
        heads_index = width == 2 and not above[-1][0] and row[0] and not after_gap
        is_sparse = width > 1 and _is_data(row, below) and not above[-1][0] and not after_gap
        return width > 1 and not heads_index and not is_sparse
    if after_gap and 2 * widest <= width:
        return True
    are_details = all(_filled(each) <= 2 for each in above) and any(
        each[0].endswith((":", "：")) for each in above
    )
    if not (width > widest or after_gap or are_details) or width < 2:
        return False
    if not below or not _could_be_names(row, below):
        return False
    names_values = any(map(_is_word, _over_values(row, below)))
    if width > widest:
        return after_gap or are_details or names_values or 2 * widest <= width
    is_whole = width >= max(map(_filled, below))
    if are_details:
        return is_whole and above[-1][0].endswith((":", "：")) and not row[0].endswith((":", "："))
    if names_values:
        return is_whole and not _could_be_names(above[0], [*above[1:], *below])
    # In a table of text alone, the last column's labels recur, but not in the rows above it.
    labels = [each[-1] for each in below]
    are_foreign = len(above) > 1 and not any(each[-1] in labels for each in above)
    return is_whole and are_foreign and 2 * len(set(labels)) <= len(labels)


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Say whether a supposed header is just like the rows below it."""
    cells = [cell for cell in row if cell]
    counts_columns = any(cells == [str(at + base) for at in range(len(cells))] for base in (0, 1))
    if len(cells) < 2 or counts_columns or any(map(_is_word, _over_values(row, below))):
        return False
    judged = [(at, cell) for at, cell in enumerate(row) if cell][-_COLUMNS_JUDGED:]
    recurs = [cell in _under(at, below) for at, cell in judged]
    labels = _under(judged[-1][0], below)
    if not recurs[-1] and _is_word(cells[-1]) and len(set(labels)) < len(labels):
        return False
    n_alike = sum(again or _is_value(cell) for again, (_, cell) in zip(recurs, judged, strict=True))
    return (recurs[-1] and 2 * n_alike > len(judged)) or 2 * sum(recurs) > len(judged)


def _is_subheading(row: Row, below: Sequence[Row]) -> bool:
    """Say whether the row under the header gives units, or is a rule of dashes."""
    if len(row) > 1 and all(re.fullmatch(r"(?::?[-=]{3,}:?)?", cell) for cell in row):
        return True
    if len(below) < 2 or not _could_be_names(row, below):
        return False
    units = [cell for cell in _over_values(row, below) if _is_word(cell)]
    words = [cell for cell in row[:_COLUMNS_JUDGED] if _is_word(cell)]
    is_bracketed = all(cell[0] in "([（" for cell in units)
    return len(units) > 1 or (len(units) == 1 and len(row) > 1 and (is_bracketed or words == units))


def data_rows(
    chunks: Iterator[Chunk], headings: Sequence[str], source: str, has_end: bool = True
) -> Iterator[Chunk]:
    """Leave out empty rows, repeats of the header, and totals or notes at the table's end."""
    held, n_repeats = None, 0
    for chunk in chunks:
        if chunk.cells.width > 1:  # in a single column, an empty row is a missing value
            chunk = _without_empty_rows(chunk)
            repeats = _repeats_header(chunk.cells, headings)
            if repeats is not None:
                chunk, n_repeats = chunk.where(~repeats), n_repeats + int(repeats.sum())
        if chunk.cells.height:
            if held:
                yield held
            held = chunk
    if n_repeats:
        notify(f"Left out {counted(n_repeats, 'repeat')} of the header in {source}.")
    if held:
        yield _without_footer(held, source) if has_end else held


def _without_empty_rows(chunk: Chunk) -> Chunk:
    suspects = pl.repeat(True, chunk.cells.height, eager=True)
    for cells in chunk.cells[:, :_COLUMNS_JUDGED]:
        # ASCII spaces sort before every visible character.
        is_wide_space = cells.str.starts_with("\xa0") | cells.str.starts_with("\u3000")
        suspects &= ((cells < "!") | is_wide_space).fill_null(True)
        if not suspects.any():
            return chunk
    joined = pl.concat_str(pl.all(), ignore_nulls=True).str.strip_chars(SPACES)
    has_text = chunk.cells.filter(suspects).select(joined != "").to_series()
    return (
        chunk if has_text.all() else chunk.where((~suspects).scatter(suspects.arg_true(), has_text))
    )


def _repeats_header(cells: pl.DataFrame, headings: Sequence[str]) -> pl.Series | None:
    repeats = None
    for column, heading in zip(cells, headings, strict=False):
        if heading:
            same = column.eq_missing(heading)
            repeats = same if repeats is None else repeats & same
            if not repeats.any():
                return None
    return repeats if any(map(_is_word, headings)) and _filled(headings) > 1 else None


def _without_footer(chunk: Chunk, source: str) -> Chunk:
    cells, numbers = chunk
    if cells.width == 1:
        filled = (cells.to_series().str.strip_chars(SPACES) != "").arg_true()
        end = filled[-1] + 1 if len(filled) else 0
        return Chunk(cells.head(end), numbers.head(end))
    end = cells.height
    for at in range(cells.height - 1, max(cells.height - MOST_FOOTER_ROWS, 1), -1):
        row = [trimmed(cell or "") for cell in cells.row(at)]
        if _is_total(row, cells.head(at)):
            end = at
        elif _filled(row) > 1 or cells.width < 3 or _is_value(max(row)):
            break
        elif (cells.to_series(row.index(max(row))).head(at) == max(row)).any():
            break  # a value of its column, in a row that is otherwise missing
        elif numbers[at] > numbers[at - 1] + 1:  # a lone text after an empty row is a note
            end = at
    if end == cells.height:
        return chunk
    note_footer(cells.height - end, numbers[end], cells.row(end), source)
    return Chunk(cells.head(end), numbers.head(end))


def _is_total(row: Row, above: pl.DataFrame) -> bool:
    position, label = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
    if not _TOTAL.fullmatch(label) or any(map(_is_word, row[position + 1 :])):
        return False
    return not (above.to_series(position) == label).any()


def note_footer(count: int, number: int, row: Sequence[str | None], source: str) -> None:
    """Say that rows below the table were left out."""
    notify(
        f"Left out {counted(count, 'row')} of totals or notes at the end of {source}, "
        f"starting with {_quoted(row)} in row {number:,}."
    )
