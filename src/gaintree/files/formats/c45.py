"""C4.5's own pair of files: NAME.names declares the columns of NAME.data and NAME.test."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from gaintree.data.schema import Feature, Kind
from gaintree.data.variants import folded
from gaintree.errors import DataError, suggestion
from gaintree.files.formats.declared_rows import declared_rows
from gaintree.files.raw_table import EVERY_COLUMN, Chunk, RawTable
from gaintree.files.source import Source, explained

_DATA_SUFFIXES = (".data", ".test", ".cases")
_KINDS: dict[str, Kind] = {
    "continuous": "number",
    "date": "date",
    "time": "time",
    "timestamp": "datetime",
}
_UNUSED = ("ignore", "label")
_WEIGHT = "case weight"
_EXCLUDED, _INCLUDED = "attributes excluded", "attributes included"


def read(source: Source) -> RawTable | None:
    """Open a data file by its names file. Return None if there is none, or it is only prose."""
    if source.suffix not in _DATA_SUFFIXES or not (names := _beside(source.path, ".names")):
        return None
    with explained(str(names), source.encoding):
        declared = _declarations(names.read_text(source.encoding).lstrip("\ufeff"))
    if not declared:
        return None
    features, used = declared
    rows = _rows(source, features, is_class_last=used[-1] == len(features) - 1)
    return RawTable(
        [features[at].name for at in used],
        (Chunk(cells[:, used], numbers) for cells, numbers in rows),
        declared={features[at].name: features[at] for at in used},
        marks_missing=True,
        native_numbers=EVERY_COLUMN,
        weight=next((features[at].name for at in used[:-1] if _is_weight(features[at])), None),
        implied_categories=["N/A"],
    )


def _is_weight(feature: Feature) -> bool:
    return feature.name.lower() == _WEIGHT and feature.kind == "number"


def _rows(source: Source, features: list[Feature], is_class_last: bool) -> Iterator[Chunk]:
    """Yield the rows below any header. New cases may lack the class, which is then missing."""
    number, line = 1, source.line()
    while line and (not _row(line) or _is_header(_row(line), features)):
        number, line = number + 1, source.line()
    source.put_back(line)
    width = len(features)
    if is_class_last and source.suffix != ".data" and len(_row(line)) == width - 1:
        width -= 1
    for cells, numbers in declared_rows(source, number, width, _row, ["|", "\\", ".\n", ". "]):
        if width < len(features):
            cells = cells.with_columns(pl.lit(None, pl.String).alias(str(width)))
        yield Chunk(cells, numbers)


def _is_header(row: list[str | None], features: list[Feature]) -> bool:
    # The names file need not name the class, so its heading may be anything.
    pairs = list(zip(row, features[:-1], strict=False))
    are_names = all(folded(cell or "") == folded(feature.name) for cell, feature in pairs)
    return are_names and any(cell not in feature.categories for cell, feature in pairs)


def data_file(names: Path) -> Path:
    """Return the data file that goes with a names file."""
    if found := _beside(names, ".data") or _beside(names, ".data.gz"):
        return found
    raise DataError(f"{names} only declares columns. Put {names.stem}.data beside it.")


def _beside(path: Path | None, suffix: str) -> Path | None:
    if path is None:
        return None
    stem = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    found = (stem.with_suffix(ending) for ending in (suffix, suffix.upper()))
    return next((each for each in found if each.is_file()), None)


def _declarations(text: str) -> tuple[list[Feature], list[int]] | None:
    """Return the data file's columns, and the positions of those to use, the class last."""
    text = re.sub(r"(?<!\\)\|.*", "", text)
    # An entry ends at a full stop before a space, or where the next line declares an attribute.
    ends = r"(?<!\\)\.(?=\s|$)|\n(?=[^\n:,]+(?<!\\):)"
    entries = [entry.strip() for entry in re.split(ends, text) if entry.strip()]
    pairs = [re.split(r"(?<!\\):", entry, maxsplit=1) for entry in entries[1:]]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        return None
    choices = {_unescaped(name).lower(): listing for name, listing in pairs if _is_choice(name)}
    pairs = [pair for pair in pairs if not _is_choice(pair[0])]
    features = [_feature(_unescaped(name), kind.strip()) for name, kind in pairs]
    used = [at for at, (_, kind) in enumerate(pairs) if kind.strip().lower() not in _UNUSED]
    names = [feature.name for feature in features]
    target = _unescaped(entries[0])
    left_out = _left_out(names, choices) - {target}
    used = [at for at in used if names[at] not in left_out or _is_weight(features[at])]
    if target in names:  # C5.0 names an attribute instead of classes
        return features, sorted(used, key=lambda at: names[at] == target)
    if "," not in entries[0]:
        return None
    class_column = _feature("class" if "class" not in names else "target", entries[0])
    return [*features, class_column], [*used, len(features)]


def _is_choice(name: str) -> bool:
    return _unescaped(name).lower() in (_EXCLUDED, _INCLUDED)


def _left_out(names: list[str], choices: dict[str, str]) -> set[str]:
    """Return the attributes that C5.0's closing list excludes, or does not include."""
    left_out: set[str] = set()
    for choice, listing in choices.items():
        listed = set(filter(None, _values(listing)))
        for name in sorted(listed.difference(names)):
            hint = suggestion(name, names, "attributes")
            raise DataError(f"{name!r} is among the {choice}, but is not declared. {hint}")
        left_out |= listed if choice == _EXCLUDED else set(names) - listed
    return left_out


def _feature(name: str, kind: str) -> Feature:
    if kind.startswith("="):
        raise DataError(f"Attribute {name!r} is defined by a formula. Store its values instead.")
    if kind.lower() in _KINDS:
        return Feature(name, _KINDS[kind.lower()])
    if kind.lower() in _UNUSED or re.fullmatch(r"(?i)discrete\s+\d+", kind):
        return Feature(name, "category")
    listing = kind.removeprefix("[ordered]")
    values = tuple(dict.fromkeys(filter(None, _values(listing))))
    return Feature(name, "category" if listing == kind else "ordered", values)


def _row(line: str) -> list[str | None]:
    line = re.sub(r"(?<!\\)(?:\.\s*)?(?:\|.*)?$", "", line.strip(), count=1).strip()
    return [None if value in ("?", "") else value for value in _values(line)] if line else []


def _values(text: str) -> list[str]:
    return [_unescaped(value) for value in re.split(r"(?<!\\),", text)]


def _unescaped(text: str) -> str:
    text = " ".join(text.split())
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text
