"""Finding the cells of an .xlsx sheet that fastexcel reads as empty: errors and merged cells.

Columns are counted from the first one in use, and rows from 0.
"""

import io
import re
import zipfile
from functools import reduce
from xml.etree import ElementTree

_CELL = rb'<c r="([A-Z]+)([0-9]+)"[^>]*'
_ERROR = re.compile(_CELL + rb' t="e"[^>]*(?<!/)>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>(#[^<]*)</v>')
_FILLED = re.compile(_CELL + rb"(?<!/)>(?!</c>)")
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]+)([0-9]+):[A-Z]+([0-9]+)"')


def sheet_xml(workbook: bytes, sheet: str) -> bytes:
    """Return a sheet's XML, which is empty for another kind of workbook."""
    try:
        return _unpacked(zipfile.ZipFile(io.BytesIO(workbook)), sheet)
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError):
        return b""


def merged_rows(xml: bytes) -> list[tuple[int, range]]:
    """Return the first column and the rows of each merged cell that spans several rows."""
    merged = [
        cell for cell in _MERGED.findall(xml, xml.rfind(b"</sheetData>")) if cell[1] != cell[2]
    ]
    left = _first_column(xml) if merged else 1
    return [
        (_column_number(letters) - left, range(int(top) - 1, int(bottom)))
        for letters, top, bottom in merged
    ]


def error_cells(xml: bytes) -> dict[int, dict[int, str]]:
    """Return errors such as #DIV/0! by column, and then by row."""
    errors: dict[int, dict[int, str]] = {}
    if b' t="e"' in xml:
        left = _first_column(xml)
        for letters, row, error in _ERROR.findall(xml):
            errors.setdefault(_column_number(letters) - left, {})[int(row) - 1] = error.decode()
    return errors


def _first_column(xml: bytes) -> int:
    return min(map(_column_number, {cell[1] for cell in _FILLED.finditer(xml)}), default=1)


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts = {
        sheet.attrib["name"]: targets[value]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }
    return archive.read("xl/" + parts[name].removeprefix("/xl/"))


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
