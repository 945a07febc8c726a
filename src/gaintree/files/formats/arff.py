"""Weka's ARFF files, dense or sparse."""

import re

from gaintree.data.schema import Feature, Spelling
from gaintree.errors import DataError
from gaintree.files.formats.declared_rows import declared_rows
from gaintree.files.raw_table import EVERY_COLUMN, RawTable
from gaintree.files.source import Source

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,%]*?)\s*(,|%.*|$)")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read(source: Source) -> RawTable:
    """Open an ARFF file."""
    features: list[Feature] = []
    for number, line in enumerate(map(str.strip, iter(source.line, "")), 1):
        if line.lower().startswith("@data") and features:
            break
        if line and not line.lower().startswith(("%", "@relation")):
            features.append(_attribute(line, f"Line {number:,} of {source.name}"))
    else:
        raise DataError(f"{source.name} has no @data line below its attributes, as ARFF needs.")

    def split(line: str) -> list[str | None]:
        line = line.strip()
        if line.startswith("{"):
            return _sparse_row(line, features, source.name)
        cells = _cells(line)
        if len(cells) < len(features) and "," not in line and cells:
            cells = _TOKEN.findall(line)  # Weka also separates by spaces or tabs
        return [_value(cell) for cell in cells]

    return RawTable(
        [feature.name for feature in features],
        declared_rows(source, number + 1, len(features), split, special=["'", "%", "{"]),
        declared={feature.name: feature for feature in features},
        marks_missing=True,
        native_numbers=EVERY_COLUMN,
    )


def _attribute(line: str, place: str) -> Feature:
    if parts := _ATTRIBUTE.fullmatch(line):
        name, kind = _unquoted(parts[1]), parts[2]
        if listing := re.match(rf"\{{((?:{_QUOTED}|[^}}])*+)\}}", kind):
            cells = _cells(listing[1]) if "," in listing[1] else _TOKEN.findall(listing[1])
            return Feature(
                name, "category", tuple(dict.fromkeys(map(_unquoted, filter(None, cells))))
            )
        if re.match(r"(?i)(numeric|real|integer)\b", kind):
            return Feature(name, "number")
        if re.match(r"(?i)string\b", kind):
            return Feature(name, "category")
        if re.match(r"(?i)date\b", kind):
            return Feature(name, "datetime", spelling=_date_order(kind[4:]))
    raise DataError(
        f"{place} is not an ARFF declaration that gaintree reads. Write @attribute, a name, "
        "and then numeric, string, date or a list such as {yes, no}."
    )


def _date_order(pattern: str) -> Spelling | None:
    start = pattern.strip("'\" \t")[:1]
    return "day-first" if start == "d" else "month-first" if start == "M" else None


def _cells(line: str) -> list[str]:
    """Return a line's cells with their quotes, up to any comment."""
    cells: list[str] = []
    if line and not line.startswith("%"):
        for cell, end in _CELL.findall(line):
            cells.append(cell)
            if end != ",":
                break
    return cells


def _sparse_row(line: str, features: list[Feature], source: str) -> list[str | None]:
    row: list[str | None] = [
        str(each.categories[0]) if each.categories else "0" for each in features
    ]
    inside, _, after = line[1:].rpartition("}")
    for cell in _cells(inside.strip()):
        entry = re.fullmatch(r"(\d{1,9})\s+([^{}]+|['\"].*)", cell)
        if not entry or int(entry[1]) >= len(row) or after.strip()[:1] not in "%":
            raise DataError(
                f"{source} has the sparse entry {cell!r}. Each entry must be a declared "
                "attribute's number, counted from 0, and a value."
            )
        row[int(entry[1])] = _value(entry[2])
    return row


def _value(cell: str) -> str | None:
    return None if cell in ("?", "") else _unquoted(cell)


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    inside = cell[1:-1]
    if "\\" not in inside:
        return inside
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), inside)
