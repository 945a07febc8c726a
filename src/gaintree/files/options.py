"""The reading options, declared once for Python and the command line."""

import codecs
from dataclasses import dataclass
from typing import Literal

from gaintree.errors import OptionError, listed
from gaintree.options import option

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_CHOICES = {"decimal": ("point", "comma"), "date_order": ("day-first", "month-first")}


@dataclass(frozen=True)
class ReadOptions:
    """How a file is read, where the file itself cannot say."""

    encoding: str = option("utf-8", "Text encoding, such as gb18030 or cp1252.", metavar="NAME")
    sheet: str | None = option(None, "Sheet of a workbook, by name or number.", metavar="NAME")
    separator: str | None = option(
        None, "Character between cells, or 'tab'; found from the file by default.", metavar="CHAR"
    )
    header: bool = option(True, "The table begins with a row of column names.")
    skip_rows: int | None = option(
        None, "Rows above the header; found from the file by default.", metavar="N"
    )
    missing: tuple[str, ...] = option(
        (), "Text that marks a missing value, in place of NA, ? and the like.", metavar="TEXT"
    )
    decimal: Literal["point", "comma"] | None = option(
        None, "The decimal mark, which settles what 1,250 means."
    )
    date_order: Literal["day-first", "month-first"] | None = option(
        None, "Settles what 03/04/2026 means."
    )
    numeric: tuple[str, ...] = option(
        (), "Read these columns as numbers, whatever they look like.", metavar="COL"
    )

    def __post_init__(self) -> None:
        self._check_encoding()
        self._check_separator()
        self._check_missing()
        self._check_numeric()
        sheet: object = self.sheet
        if type(sheet) is int:
            object.__setattr__(self, "sheet", str(sheet))
        self._require("sheet", isinstance(self.sheet, str | None), "a sheet's name or number")
        self._require("header", isinstance(self.header, bool), "True or False")
        skips = self.skip_rows is None or (type(self.skip_rows) is int and self.skip_rows >= 0)
        self._require("skip_rows", skips, "a whole number, 0 or more")
        for name, choices in _CHOICES.items():
            self._require(
                name, getattr(self, name) in (None, *choices), f"one of {listed(choices)}"
            )

    def _check_encoding(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, TypeError, ValueError):
            raise OptionError(
                f"There is no text encoding {self.encoding!r}. "
                "Examples are utf-8, gb18030, cp1252 and utf-16."
            ) from None
        object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)

    def _check_separator(self) -> None:
        if self.separator is None:
            return
        mark = _SEPARATOR_NAMES.get(str(self.separator).lower(), self.separator)
        usable = (
            isinstance(mark, str)
            and len(mark) == 1
            and not mark.isalnum()
            and mark not in '"\r\n\0'
        )
        self._require("separator", usable, "one character, such as ';', or 'tab'")
        object.__setattr__(self, "separator", mark)

    def _check_missing(self) -> None:
        given: object = () if self.missing is None else self.missing
        markers = given if isinstance(given, list | tuple | set | frozenset) else [given]
        usable = all(isinstance(marker, str | int | float) for marker in markers)
        self._require("missing", usable, "a text or a list of texts")
        object.__setattr__(self, "missing", tuple(str(marker).strip() for marker in markers))

    def _check_numeric(self) -> None:
        given: object = () if self.numeric is None else self.numeric
        names = given if isinstance(given, list | tuple | set | frozenset) else [given]
        usable = all(isinstance(name, str | int) for name in names)
        self._require("numeric", usable, "a column or a list of columns")
        object.__setattr__(self, "numeric", tuple(names))

    def _require(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            raise OptionError(f"{name} must be {wanted}, not {getattr(self, name)!r}.")
