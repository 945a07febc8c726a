"""C4.5's own pair of files: NAME.names declares the columns of NAME.data and NAME.test."""

import re
from pathlib import Path

from gaintree.data.schema import Feature, Kind
from gaintree.errors import DataError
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


def read(source: Source) -> RawTable | None:
    """Open a data file by its names file. Return None if there is none, or it is only prose."""
    if source.suffix not in _DATA_SUFFIXES or not (names := _beside(source.path, ".names")):
        return None
    with explained(str(names), source.encoding):
        declared = _declarations(names.read_text(source.encoding).lstrip("\ufeff"))
    if not declared:
        return None
    features, used = declared
    rows = declared_rows(source, 1, len(features), _row, special=["|", "\\", ".\n", ". "])
    return RawTable(
        [features[at].name for at in used],
        (Chunk(cells[:, used], numbers) for cells, numbers in rows),
        declared={features[at].name: features[at] for at in used},
        marks_missing=True,
        native_numbers=EVERY_COLUMN,
    )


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
    features = [_feature(_unescaped(name), kind.strip()) for name, kind in pairs]
    used = [at for at, (_, kind) in enumerate(pairs) if kind.strip().lower() not in _UNUSED]
    names = [feature.name for feature in features]
    if (target := _unescaped(entries[0])) in names:  # C5.0 names an attribute instead of classes
        return features, sorted(used, key=lambda at: names[at] == target)
    if "," not in entries[0]:
        return None
    class_column = _feature("class" if "class" not in names else "target", entries[0])
    return [*features, class_column], [*used, len(features)]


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
