import pytest
import xlsxwriter

from gaintree.files import source
from gaintree.files.read import read_table


@pytest.fixture
def saved(tmp_path):
    """Return a function that saves text or bytes, unchanged, and returns the path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """Return a function that reads text as a file, into a dict of lists."""

    def read_text(content, name="table.csv", **options):
        return read_table(saved(content, name), **options).to_dict(as_series=False)

    return read_text


@pytest.fixture
def workbook(tmp_path):
    """Return a function that saves sheets, each a list of rows, and returns the path."""

    def save(**sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    for position, cell in enumerate(row):
                        if cell == "#DIV/0!":
                            sheet.write_formula(number, position, "=1/0", None, cell)
                        else:
                            sheet.write(number, position, cell)
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a hundred kilobytes come in many blocks."""
    monkeypatch.setattr(source, "BLOCK_CHARS", 3000)
