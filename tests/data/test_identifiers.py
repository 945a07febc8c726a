import numpy as np
import pytest

import gaintree
from gaintree import DataError, Notice
from gaintree.api import prepare

LABELS = [0] * 10 + [1] * 10
SERIAL = list(range(5501, 5521))
NAMES = [f"name {number}" for number in range(20)]


def kept(table, **roles):
    examples, _ = prepare({"other": [1, 2] * 10, **table, "y": LABELS}, None, **roles)
    return [column.name for column in examples.columns[1:]]


@pytest.mark.parametrize(
    "header",
    [
        "customer_no",
        "ID",
        "PassengerId",
        "Order Number",
        "userid",
        "编号",
        "客户ID",
        "",
        "Unnamed: 0",
        "#",
        "No.",
        "index",
    ],
)
def test_distinct_whole_numbers_under_an_id_like_header_are_left_out(header):
    with pytest.warns(Notice, match="looks like an identifier"):
        assert kept({header: SERIAL}) == []
    assert kept({header: SERIAL}, include=[header]) == [header]


@pytest.mark.parametrize(
    "header",
    ["year", "income", "paid", "humid", "number_of_rooms", "no surfacing", "price index", "型号"],
)
def test_a_measurement_whose_values_are_distinct_is_kept(header):
    assert kept({header: SERIAL}) == [header]


def test_repeated_or_fractional_numbers_are_kept_whatever_their_header():
    assert kept({"store_id": [1, 2, 3, 4] * 5, "no": np.linspace(0, 1, 20)}) == ["store_id", "no"]


def test_text_is_left_out_if_nearly_every_row_has_its_own():
    with pytest.warns(Notice, match="'who'"):
        assert kept({"who": NAMES[:19] + NAMES[:1], "town": NAMES[:10] * 2}) == ["town"]


def test_frequencies_count_but_relative_weights_do_not():
    table = {"product": NAMES, "n": [30] * 20}
    assert kept(table, frequency="n") == ["product"]
    with pytest.warns(Notice):
        assert kept(table, weight="n") == []


def test_without_a_header_only_a_running_count_is_left_out(tmp_path):
    rows = [f"{n},{n * n * 37},{n // 10}" for n in range(20)]
    (tmp_path / "t.csv").write_text("\n".join(rows))
    with pytest.warns(Notice, match="Left out 'column_1', which"):
        assert gaintree.fit(tmp_path / "t.csv", header=False).used_features == ["column_2"]


def test_nothing_but_an_identifier_is_an_error_with_the_way_out():
    with pytest.raises(DataError, match="include"):
        gaintree.fit({"who": NAMES, "y": LABELS})


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
@pytest.mark.parametrize(
    ("name", "target", "identifiers"),
    [
        ("titanic", "Survived", {"PassengerId", "Name"}),
        ("watermelon-2.0", None, {"编号"}),
        ("watermelon-3.0", None, {"编号"}),
        ("telco-churn", None, {"customerID"}),
    ],
)
def test_real_identifiers_are_left_out(shared, name, target, identifiers, algorithm):
    with pytest.warns(Notice):
        examples, _ = prepare(shared / f"data/csv/{name}.csv", target, algorithm=algorithm)
    assert examples.left_out == dict.fromkeys(identifiers, "identifier")


@pytest.mark.parametrize("last", [{"id": range(12)}, {"who": [f"p{n}" for n in range(12)]}])
def test_an_identifier_is_not_the_default_target(last):
    with pytest.raises(gaintree.DataError, match="--target"):
        gaintree.fit({"x": [1, 2] * 6, "y": ["a", "b"] * 6} | last)


def test_amounts_held_as_text_are_named_as_such_when_left_out():
    table = {"total": [" ", *(f"{n}.25" for n in range(99))], "x": [0, 1] * 50, "y": [0, 1] * 50}
    with pytest.warns(gaintree.Notice) as notices:
        gaintree.fit(table)
    assert any("'total' holds amounts as text" in str(each.message) for each in notices)
