import pytest

from gaintree.errors import DataError
from gaintree.files.read import read_table

CSV = "路况,n\n拥堵,1\n畅通,2\n"
TABLE = {"路况": ["拥堵", "畅通"], "n": [1, 2]}


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(DataError, match=r"--encoding.*gb18030.*cp1252"):
        read(CSV.encode(encoding))
    assert read(CSV.encode(encoding), encoding=encoding) == TABLE


def test_a_wrong_path_gets_a_message(saved, tmp_path):
    saved(CSV, "loans.csv")
    with pytest.raises(DataError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(DataError, match=r"Did you mean 'loans\.csv'"):
        read_table(tmp_path / "lons.csv")
