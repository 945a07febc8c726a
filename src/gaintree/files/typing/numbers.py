"""Numbers as people write them: 1,250.5, 1.250,5, 12%, ($40), 70 kg."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from gaintree.data.schema import Spelling
from gaintree.files.typing.ascii_forms import narrow, narrowed
from gaintree.files.typing.spelling import DECIMALS, Readings
from gaintree.files.typing.text_column import Finding, TextColumn, blanked, mapped

_MONEY = r"(?:US|HK|NZ|[ACRS])?\$|[€£¥￥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|CAD|AUD|kr|zł|元"
_UNITS = (
    r"[mkµμ]?g|[mck]?m[²³]?|[mdc]?l|lbs?|oz|ft|in|mi|mph|km/h|m/s|mmhg|mg/dl|mmol/l|bpm|kcal|kwh?"
    r"|°[cf]?|℃|℉|㎡|ms|sec|mins?|hrs?|(?:second|minute|hour|day|week|month|year|yr|mile)s?"
    r"|(?<= )[hs]|岁|天|个|人|次|米|厘米|公里|克|千克|公斤|斤|小时|分钟"
)
_DIGITS = r"[.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-])? ?(?:(?P<before>{_MONEY}) ?(?P<late_sign>[+-])?)?"
    rf"(?P<digits>{_DIGITS})\.? ?(?:(?P<after>%|{_MONEY})|(?P<unit>(?!M|G|KB)(?i:{_UNITS})))?"
    r"(?(open)\))"
)
_BODIES = [
    re.compile(
        rf"(?:\d*|(?P<grouped>\d{{1,3}}(?:(?:{group}\d\d)*{group}\d{{3}}|(?:[{group} ']\d{{3}})+)))"
        rf"(?:{mark}\d+)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in ((r"\.", ","), (",", r"\."))
]
MAYBE_THOUSANDS = r"^[+-]?[1-9][0-9]{0,2}\.[0-9]{3}$"
_EXACT_BELOW = 2**53


class _Form(NamedTuple):
    """All that a number's text says apart from its digits."""

    sign: int
    unit: str
    is_measure: bool
    fits: tuple[bool, ...]
    grouped: tuple[bool, ...]


def _form(text: str) -> _Form | None:
    parts = _NUMBER.fullmatch(text)
    if not parts:
        return None
    bodies = [body.fullmatch(parts["digits"]) for body in _BODIES]
    signs = [sign for sign in parts.group("open", "sign", "late_sign") if sign]
    units = [unit for unit in parts.group("before", "after", "unit") if unit]
    if not any(bodies) or len(signs) > 1 or len(units) > 1:
        return None
    return _Form(
        sign=-1 if signs and signs != ["+"] else 1,
        unit="".join(units).lower().removesuffix("s").replace("￥", "¥") or "".join(units),
        is_measure=bool(parts["unit"]),
        fits=tuple(map(bool, bodies)),
        grouped=tuple(bool(body and body["grouped"]) for body in bodies),
    )


def is_number(text: str) -> bool:
    """Say whether one trimmed text is a number under either decimal mark.

    >>> [is_number(text) for text in ["-1.250,5", "($40)", "１２%", "1,2,3", "$5-$9"]]
    [True, True, True, False, False]
    """
    return text.replace(".", "", 1).isdecimal() or _form(narrow(text)) is not None


def usual_unit(texts: Iterable[str]) -> str:
    """Return what most numbers have beside their digits, as it is written.

    >>> usual_unit(["$5", "($1,200)", "0"]), usual_unit(["5", "7", "2%"])
    ('$', '')
    """
    numbers = filter(None, (_NUMBER.fullmatch(narrow(text)) for text in texts))
    units = Counter(parts["before"] or parts["after"] or parts["unit"] or "" for parts in numbers)
    return max(sorted(units, reverse=True), key=units.__getitem__, default="")


def read_numbers(
    column: TextColumn, expected: Spelling | None, *, one_unit: bool = False
) -> Readings:
    """Return the cells as numbers. With `one_unit`, those in a rarer unit have no value."""
    cells = column.cells
    if column.options.missing or any(c and c != c.strip() for c in cells.head(3).to_list()):
        cells = column.tidy()
    if readings := _read_plain(column, cells, expected):
        return readings
    cells = narrowed(column.tidy())
    with_point = _floats(cells)
    is_native = column.position in column.table.native_numbers
    with_comma = with_point if is_native else _as_comma(cells, with_point)
    at = (with_point.is_null() & cells.is_not_null()).arg_true()
    if not len(at):
        return Readings(DECIMALS, with_point, with_comma)
    (points, commas), units, measures = _read_formatted(cells.gather(at), one_unit)
    nowhere = pl.repeat(False, len(cells), eager=True)
    remarks = {Finding.UNIT: nowhere.clone().scatter(at, measures)}
    first, second = with_point.clone().scatter(at, points), with_comma.clone().scatter(at, commas)
    percent = nowhere.clone().scatter(at, (units == "%").fill_null(False))
    if percent.any() and (first.fill_null(second).filter(~percent).abs() > 1).any():
        remarks[Finding.PERCENT] = percent
    return Readings(DECIMALS, first, second, remarks=remarks)


def _read_plain(column: TextColumn, cells: pl.Series, expected: Spelling | None) -> Readings | None:
    """Read bare digits by a single cast, if the sample leaves no doubt about the decimal mark."""
    shown: Counter[Spelling] = Counter()
    marked = [text for text in column.sample if "." in text or "," in text]
    telling = next((t for t in marked if not re.match(MAYBE_THOUSANDS, t.replace(",", "."))), "")
    if not marked:
        values = cells.cast(pl.Int64, strict=False)
    elif "." in telling and expected != "decimal-comma":
        values, shown = _floats(cells), Counter(DECIMALS[:1])
    elif (
        telling and expected != "decimal-point" and not cells.str.contains(".", literal=True).any()
    ):
        values, shown = _floats(cells.str.replace(",", ".", literal=True)), Counter(DECIMALS[1:])
    else:
        return None
    rest = column.unread(values)
    if rest and rest.cells.str.contains(r"(?i)\d|inf").any():
        return None
    return Readings(DECIMALS, values, values, shown, is_complete=not rest)


def _floats(cells: pl.Series) -> pl.Series:
    values = cells.cast(pl.Float64, strict=False)
    return values.fill_nan(None) if math.isnan(values.sum()) else values


def _as_comma(cells: pl.Series, plain: pl.Series) -> pl.Series:
    """Return what cells such as 12, 1.250 and 1.5 mean where the decimal mark is a comma."""
    thousands = blanked((plain * 1000).round(), ~cells.str.contains(MAYBE_THOUSANDS))
    return thousands.zip_with(cells.str.contains(".", literal=True).fill_null(False), plain)


def _read_formatted(
    cells: pl.Series, one_unit: bool
) -> tuple[list[pl.Series], pl.Series, pl.Series]:
    """Return values under each spelling, each cell's unit, and whether that is a measure."""
    # A million cells have only a few shapes, so the grammar can run in Python.
    shapes = cells.str.replace_many(dict.fromkeys("012345678", "9"))
    counts = dict(sorted(shapes.alias("shape").value_counts().iter_rows()))
    forms = {shape: form for shape in counts if (form := _form(shape))}
    if one_unit:
        forms = _in_commonest_unit(forms, counts)
    numbered = mapped(shapes, {shape: at for at, shape in enumerate(forms)}, pl.UInt32)
    traits = pl.DataFrame(
        [(f.sign, f.unit, f.is_measure, *f.fits, *f.grouped) for f in forms.values()],
        schema={"sign": pl.Float64, "unit": pl.String, "is_measure": pl.Boolean}
        | dict.fromkeys(["fits0", "fits1", "grouped0", "grouped1"], pl.Boolean),
        orient="row",
    ).select(pl.all().gather(numbered))
    if all(re.fullmatch(f"-?{_DIGITS}", shape) for shape in forms):
        digits = cells.str.strip_prefix("-")
    else:
        digits = cells.str.extract(_DIGITS, 0)
    if any(form.unit == "%" for form in forms.values()):
        # Dividing by 100 would round differently from the same number typed as a fraction.
        digits = (digits + "e-2").zip_with((traits["unit"] == "%").fill_null(False), digits)
    readings = []
    for at, marks in enumerate([{",": ""}, {".": "", ",": "."}]):
        fits = traits[f"fits{at}"] & ~(traits[f"grouped{at}"] & digits.str.starts_with("0"))
        bare = blanked(digits, ~fits.fill_null(False)).str.replace_many(marks | {" ": "", "'": ""})
        readings.append(bare.cast(pl.Float64, strict=False) * traits["sign"])
    return readings, traits["unit"], traits["is_measure"]


def _in_commonest_unit(forms: dict[str, _Form], counts: dict[str, int]) -> dict[str, _Form]:
    units: Counter[str] = Counter()
    for shape, form in forms.items():
        units[form.unit] += counts[shape] if form.unit else 0
    commonest = max(units, key=units.__getitem__, default="")
    return {shape: form for shape, form in forms.items() if form.unit in ("", commonest)}


def are_codes(column: TextColumn, values: pl.Series) -> bool:
    """Say whether digits would be lost as numbers: leading zeros, or more than 64 bits."""
    if values.dtype == pl.Int64:
        # Comparing is far quicker than a pattern. Spaces sort before "!", and ":" follows "9".
        cells = column.cells
        if not ((cells < "!") | ((cells >= "00") & (cells < "0:"))).any():
            return False
    elif not are_whole(values):
        # Measurements that are padded with zeros have a fixed number of decimals; 003.1 has not.
        n_decimals = {len(text.partition(".")[2]) for text in column.sample}
        return len(n_decimals) > 1 and any(re.fullmatch(r"0\d+\.\d+", t) for t in column.sample)
    cells = narrowed(column.tidy())
    too_long = cells.str.contains("^[+-]?[0-9]+$") & cells.cast(pl.Int64, strict=False).is_null()
    return bool(cells.str.contains("^0[0-9]+$").any() or too_long.any())


def narrowest(column: TextColumn, values: pl.Series) -> pl.Series:
    """Return the values as integers if all are whole, with every digit that the cells have."""
    if values.dtype == pl.Int64 or not are_whole(values):
        return values
    small = blanked(values, values.abs() >= _EXACT_BELOW).cast(pl.Int64)
    if small.null_count() > values.null_count():
        small = small.fill_null(column.tidy().cast(pl.Int64, strict=False))
    return small if small.null_count() == values.null_count() else values


def are_whole(values: pl.Series) -> bool:
    """Say whether no number has a fraction."""
    if values.dtype == pl.Int64:
        return True
    if not all(value is None or value.is_integer() for value in values.head(5).to_list()):
        return False
    return bool((values == values.floor()).all())
