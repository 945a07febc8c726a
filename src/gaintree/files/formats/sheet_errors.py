"""Finding the cells of an .xlsx sheet that hold errors such as #DIV/0!.

fastexcel reads them as empty, and can list them only through PyArrow.
"""

import io
import re
import zipfile
from functools import reduce
from xml.etree import ElementTree

_CELL = rb'<c r="([A-Z]+)([0-9]+)"[^>]*'
_ERROR = re.compile(_CELL + rb' t="e"[^>]*(?<!/)>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>(#[^<]*)</v>')
_FILLED = re.compile(_CELL + rb"(?<!/)>(?!</c>)")


def error_cells(workbook: bytes, sheet: str) -> dict[int, dict[int, str]]:
    """Return errors by column, counted from the first one in use, and then by row from 0."""
    try:
        xml = _sheet_xml(zipfile.ZipFile(io.BytesIO(workbook)), sheet)
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError):
        return {}  # another kind of workbook
    errors: dict[int, dict[int, str]] = {}
    if b' t="e"' in xml:
        left = min(map(_column_number, {cell[1] for cell in _FILLED.finditer(xml)}), default=1)
        for letters, row, error in _ERROR.findall(xml):
            errors.setdefault(_column_number(letters) - left, {})[int(row) - 1] = error.decode()
    return errors


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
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
