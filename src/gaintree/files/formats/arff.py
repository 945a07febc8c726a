"""Weka's ARFF files, dense or sparse."""

import re

import polars as pl

from gaintree.data.schema import Feature
from gaintree.errors import DataError
from gaintree.files.formats.date_patterns import date_order, unambiguous
from gaintree.files.formats.declared_rows import declared_rows
from gaintree.files.raw_table import EVERY_COLUMN, Chunk, RawTable
from gaintree.files.source import Source

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,%]*?)\s*(,|%.*|$)")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_ENTRY = re.compile(r"(\d{1,9})\s+([^{}]+|['\"].*)")
_BRACED_NUMBER = re.compile(r"\{ *([-+.\deE]+) *\}")
_WEIGHT = re.compile(rf"[,}}\s]{_BRACED_NUMBER.pattern}[ \t,]*(?:%.*)?$")
_WEIGHT_NAME = "instance weight"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read(source: Source) -> RawTable:
    """Open an ARFF file."""
    features: list[Feature] = []
    patterns: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, iter(source.line, "")), 1):
        if line.lower().startswith("@data") and features:
            break
        if line and not line.lower().startswith(("%", "@relation")):
            features.append(_attribute(line, f"Line {number:,} of {source.name}"))
            patterns[features[-1].name] = _date_pattern(line)
    else:
        raise DataError(f"{source.name} has no @data line below its attributes, as ARFF needs.")

    block = source.block()
    source.put_back(block)
    lines = block.split("\n") if "{" in block and _BRACED_NUMBER.search(block) else []
    is_weighted = any(_without_weight(line)[1] for line in lines)

    def split(line: str) -> list[str | None]:
        line, weight = _without_weight(line) if "{" in line else (line, None)
        if weight and not is_weighted:
            raise DataError(
                f"Only late rows of {source.name} have weights, such as {{{weight}}}. "
                "Add ,{1} to its first row, so that they are expected."
            )
        row = _row(line.strip(), features, source.name)
        return [weight or "1", *row] if row and is_weighted else row

    # The weights come first, because the last column is the default target.
    columns = [Feature(_WEIGHT_NAME, "number"), *features] if is_weighted else features
    special = ["\n"] if is_weighted else ["'", "%", "{"]
    names = [column.name for column in columns]
    chunks = declared_rows(source, number + 1, len(columns), split, special, int(is_weighted))
    dates = (
        unambiguous(pl.nth(names.index(name)), each) for name, each in patterns.items() if each
    )
    if reordered := [each for each in dates if each is not None]:
        chunks = (Chunk(cells.with_columns(reordered), rows) for cells, rows in chunks)
    return RawTable(
        names,
        chunks,
        declared={column.name: column for column in columns},
        marks_missing=True,
        native_numbers=EVERY_COLUMN,
        weight=_WEIGHT_NAME if is_weighted else None,
    )


def _without_weight(line: str) -> tuple[str, str | None]:
    """Part a line from the {weight} that may end it."""
    brace = line.rfind("{")
    found = _WEIGHT.match(line, brace - 1) if brace > 0 else None
    if not found or "%" in re.sub(_QUOTED, "", line[: found.start() + 1]):
        return line, None
    return line[: found.start(1)].rstrip("{ ").rstrip().removesuffix(","), found[1]


def _row(line: str, features: list[Feature], source: str) -> list[str | None]:
    if line.startswith("{"):
        return _sparse_row(line, features, source)
    cells = _cells(line)
    if len(cells) != len(features):
        if cells and "," not in line:
            cells = _TOKEN.findall(line)  # Weka also separates by spaces or tabs
        elif cells[len(features) :] == [""]:  # a trailing comma
            cells.pop()
    return list(map(_value, cells))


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
            return Feature(name, "datetime", spelling=date_order(_date_pattern(line)))
    raise DataError(
        f"{place} is not an ARFF declaration that gaintree reads. Write @attribute, a name, "
        "and then numeric, string, date or a list such as {yes, no}."
    )


def _date_pattern(line: str) -> str:
    parts = _ATTRIBUTE.fullmatch(line)
    return parts[2][4:].strip("'\" \t") if parts and parts[2].lower().startswith("date") else ""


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
        entry = _SPARSE_ENTRY.fullmatch(cell)
        if not entry or int(entry[1]) >= len(row) or after.strip()[:1] not in "%":
            raise DataError(
                f"{source} has the sparse entry {cell!r}. Each entry must be a declared "
                "attribute's number, counted from 0, and a value."
            )
        row[int(entry[1])] = _value(entry[2])
    return row


def _value(cell: str) -> str | None:
    if cell in ("?", ""):
        return None
    return _unquoted(cell) if cell[0] in "'\"" else cell


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    inside = cell[1:-1]
    if "\\" not in inside:
        return inside
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), inside)
