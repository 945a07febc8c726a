import subprocess
import sys

import polars as pl

from gaintree.files.read import read_table


def test_reading_needs_neither_pandas_nor_pyarrow(saved, workbook, tmp_path):
    script = """
import sys
sys.modules["pandas"] = sys.modules["pyarrow"] = None
import gaintree.files.options
assert "polars" not in sys.modules and "numpy" not in sys.modules
from gaintree.files.read import read_table
from gaintree.files.write import write_batches
write_batches([read_table(sys.argv[1]), read_table(sys.argv[2])], sys.argv[3], [])
assert read_table(sys.argv[3]).height == 3
"""
    paths = (
        saved("x,n\nb,1\nc,2\n"),
        workbook(data=[["x", "n"], ["a", 3]]),
        tmp_path / "out.parquet",
    )
    subprocess.run([sys.executable, "-c", script, *paths], check=True)


def test_public_csv_files_need_no_options(shared):
    shapes = {
        "titanic": (891, 12),
        "penguins": (344, 8),
        "telco-churn": (7043, 21),
        "bank-additional": (4119, 21),
        "watermelon-2.0": (17, 8),
        "watermelon-3.0": (17, 10),
    }
    tables = {name: read_table(shared / "data" / "csv" / f"{name}.csv") for name in shapes}
    assert {name: table.shape for name, table in tables.items()} == shapes
    charges = tables["telco-churn"]["TotalCharges"]
    assert (charges.dtype, charges.null_count()) == (pl.Float64, 11)
    assert set(tables["telco-churn"]["Churn"]) == {"Yes", "No"}
    assert tables["titanic"]["Ticket"].dtype == pl.String
    assert tables["watermelon-3.0"].columns[0] == "编号"
