"""Text as categories: tidying a training column, and matching cells to known categories."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import polars as pl

from gaintree.data.schema import Value
from gaintree.data.variants import BOOLEANS, NearMatches, folded, loose, trimmed
from gaintree.files.typing.markers import SHEET_ERRORS
from gaintree.files.typing.text_column import Finding, TextColumn, blanked, mapped

MOST_COMPARED = 20_000
"""A column with more distinct values than this holds names or codes, which are only trimmed."""
_IDLE_ZEROS = re.compile(r"(?<=-\d\d) 00:00:00(?:\.0+)?$|(?<=:\d\d:\d\d)\.0+\b")
"""What a file adds to a datetime, and a category made from one leaves off."""
_REGIONS = {"EMEA", "APAC", "LATAM", "EU"}
_SHORT_WORDS = [{"y", "n"}, {"m", "f"}, {"t", "f"}, {"yes", "no"}, {"ok", "no", "ng"}]
_SHORT_WORDS += [{"ja", "nein"}, {"si", "sí", "no"}, {"on", "off"}, {"up", "down"}, {"go", "stop"}]


def read_categories(column: TextColumn) -> pl.Series:
    """Return the cells as booleans if all are true or false, and otherwise as tidy text."""
    is_long = len(column.cells) > 10 * MOST_COMPARED
    if is_long and column.cells.head(2 * MOST_COMPARED).n_unique() > MOST_COMPARED:
        return _trimmed_only(column)
    distinct = column.cells.unique()
    if len(distinct) > MOST_COMPARED:
        return _trimmed_only(column)
    labels = {text: trimmed(text) for text in distinct.to_list() if text is not None}
    markers = column.markers
    if not column.options.missing and _na_is_a_code(set(labels.values()) - markers):
        markers -= {"NA"}
    kept = {text: label for text, label in labels.items() if label not in markers}
    if errors := [text for text, label in kept.items() if label in SHEET_ERRORS]:
        column.where(column.cells.is_in(errors)).note(Finding.UNREADABLE)
        kept = {text: label for text, label in kept.items() if label not in SHEET_ERRORS}
    variants = defaultdict(list)
    for label in set(kept.values()):
        variants[folded(label)].append(label)
    if variants and variants.keys() <= BOOLEANS.keys():
        booleans = {text: BOOLEANS[folded(text)] for text in kept}
        column.reading.labels = dict.fromkeys(labels) | booleans
        return mapped(column.cells, booleans, pl.Boolean)
    values = column.cells
    if any(text != label for text, label in kept.items()):
        values = mapped(values, kept, pl.String)
    elif gaps := labels.keys() - kept.keys():
        values = blanked(values, values.is_in(list(gaps)))
    has_variants = any(len(group) > 1 for group in variants.values())
    usual = _usual_spellings(column, values, variants) if has_variants else {}
    merged = {text: usual.get(label, label) for text, label in kept.items()}
    column.reading.labels = dict.fromkeys(labels) | merged
    return values.replace(usual) if usual else values


def _trimmed_only(column: TextColumn) -> pl.Series:
    values = column.tidy()
    is_changed = column.cells.ne_missing(values)
    changes = zip(column.cells.filter(is_changed), values.filter(is_changed), strict=True)
    column.reading.labels = dict(changes)
    return values


def _na_is_a_code(others: Collection[str]) -> bool:
    """Say whether NA is Namibia or North America here."""
    if len(_REGIONS.intersection(others)) > 1:
        return True
    n_codes = sum(bool(re.fullmatch("[A-Z]{2}", other)) for other in others)
    return n_codes > 0 and all(len(other) == 2 for other in others) and 2 * n_codes > len(others)


def _usual_spellings(
    column: TextColumn, values: pl.Series, variants: dict[str, list[str]]
) -> dict[str, str]:
    """Return for each variant of a category the commonest of them."""
    counts = dict(values.drop_nulls().alias("label").value_counts().iter_rows())
    groups = [
        sorted(group, key=lambda label: (-counts[label], len(label), label))
        for _, group in sorted(variants.items())
        if len(group) > 1
    ]
    are_words = any(variants.keys() <= words for words in _SHORT_WORDS)
    # One word in two cases shows that the column was typed without regard to case.
    case_matters = not are_words and all(_are_codes(group) for group in groups)
    usual, doubtful = {}, []
    for group in groups:
        first_of: dict[str, str] = {}
        for label in group:
            first = first_of.setdefault(loose(label).rstrip(".") if case_matters else "", label)
            if first != label:
                usual[label] = first
            elif 3 * counts[label] <= counts[group[0]] or counts[label] == 1 < counts[group[0]]:
                doubtful.append(label)
    column.where(values.is_in(doubtful)).note(Finding.KEPT_APART)
    if not usual:
        return usual
    is_variant = values.is_in(list(usual))
    column.where(is_variant).note(Finding.MERGED, f", as {usual[values.filter(is_variant)[0]]!r}")
    return usual


def _are_codes(group: Sequence[str]) -> bool:
    """Say whether variants look like a and A, or the genotypes AaBb and AABb."""
    length = len(folded(group[0]))
    is_mixed = any(text not in (text.lower(), text.upper(), text.title()) for text in group)
    return length <= 2 or (length <= 4 and is_mixed)


class Matcher:
    """Finds the known category that a cell stands for."""

    def __init__(
        self, categories: Sequence[Value], variants: Mapping[str, Value | None] | None = None
    ) -> None:
        kinds = {type(category) for category in categories}
        self.dtype: type[pl.DataType] = pl.String
        if kinds and str not in kinds:
            self.dtype = pl.Float64 if float in kinds else pl.Int64 if int in kinds else pl.Boolean
        self._is_mixed = str in kinds and len(kinds) > 1
        self._exact = {str(category): category for category in categories}
        self._variants = variants or {}
        self._near = NearMatches(categories)

    def read(self, column: TextColumn) -> pl.Series:
        """Return each cell's category. Unseen values are kept where the type can hold them."""
        found: dict[str, Value | None] = {}
        respelt, unreadable = [], []
        markers = column.markers
        for text in column.cells.drop_nulls().unique().to_list():
            label = text if text in self._exact else trimmed(text)
            if text in self._variants:
                found[text] = self._variants[text]
            elif label in self._exact:
                found[text] = self._exact[label]
            elif label in self._variants:
                found[text] = self._variants[label]
            elif label in column.options.missing:
                continue
            elif (moment := _IDLE_ZEROS.sub("", label)) in self._exact:
                found[text] = self._exact[moment]
            elif (near := self._near.find(label)) is not None:
                found[text] = near
                if isinstance(near, str):
                    respelt.append(text)
            elif label not in markers:
                found[text] = self._unseen(label)
                if found[text] is None:
                    unreadable.append(text)
        column.reading.labels = found
        if respelt:
            cells = column.where(column.cells.is_in(respelt))
            cells.note(Finding.MATCHED, f", as {found[cells.cells[0]]!r}")
        if unreadable:
            column.where(column.cells.is_in(unreadable)).note(Finding.UNREADABLE)
        if self._is_mixed:  # as in 1, 2, "3+", which only a column of objects can hold
            return pl.Series(list(map(found.get, column.cells.to_list())), dtype=pl.Object)
        return mapped(column.cells, found, self.dtype)

    def _unseen(self, label: str) -> Value | None:
        if self.dtype == pl.String:
            return label
        key = self._near.key(label)
        if self.dtype == pl.Boolean:
            return bool(key) if key in (0, 1) else None
        if isinstance(key, str) or not abs(key) < 2**63:
            return None
        if self.dtype == pl.Float64:
            return float(key)
        return int(key) if key == int(key) else None
