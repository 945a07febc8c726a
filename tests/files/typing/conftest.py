import pytest

from gaintree.files.read import read_table


@pytest.fixture
def typed(saved):
    """Return a function that reads cells as one column of a tab-separated file."""

    def read_column(cells, **options):
        text = "n\tx\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
        return read_table(saved(text), **options)["x"]

    return read_column
