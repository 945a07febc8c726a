"""Arguments as people guess them, and printing on streams that lack some characters."""

import io
from contextlib import redirect_stdout

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree import DataError, OptionError

TABLE = pd.DataFrame({"y": list("ppppqqqq"), "a": [1.5] * 4 + [2.5] * 4, "路况": list("好坏" * 4)})


def test_evaluate_takes_the_target_by_position():
    assert gaintree.fit(TABLE, 0).evaluate(TABLE, target=0).accuracy == 1
    numbered = TABLE.set_axis([2, 1, 0], axis=1)
    assert gaintree.fit(numbered, 2).evaluate(numbered, target=2).accuracy == 1


@pytest.mark.parametrize("labels", [TABLE["y"], TABLE["y"].to_numpy(), list(TABLE["y"])])
def test_evaluate_says_where_labels_belong(labels):
    with pytest.raises(OptionError, match="Add the values to the table"):
        gaintree.fit(TABLE, "y").evaluate(TABLE[["a"]], labels)


def test_sizes_may_be_an_array():
    assert list(gaintree.evaluate(TABLE, 0, folds=2, sizes=np.array([4, 2])).by_size) == [2, 4]


@pytest.mark.parametrize("sizes", [4, "2,4", [2, None], [0]])
def test_other_sizes_are_refused(sizes):
    with pytest.raises(OptionError, match="sizes must be"):
        gaintree.evaluate(TABLE, "y", folds=2, sizes=sizes)


@pytest.mark.parametrize("given", [TABLE, TABLE.to_dict("list"), 3])
def test_entropy_takes_one_column(given):
    with pytest.raises(DataError, match=r"labels must be .* column"):
        gaintree.entropy(given)


@pytest.mark.parametrize(
    "given", [{"max_depth": np.array([1, 2])}, {"algorithm": ["id3"]}, {"ignore": 1.5}]
)
def test_an_option_of_the_wrong_type_is_one_error(given):
    with pytest.raises(gaintree.GaintreeError, match=next(iter(given))):
        gaintree.fit(TABLE, "y", **given)


def test_lists_may_have_chinese_commas():
    tree = gaintree.fit(TABLE, "y", features="a，路况", ordered="路况=坏、好", costs="p=2，q=3")
    assert tree.model.columns == ("a", "路况")
    assert tree.model.target.costs.tolist() == [[0, 2], [3, 0]]


@pytest.mark.parametrize(
    ("algorithm", "name", "default"),
    [("id3", "prune", True), ("id3", "min_cases", 2), ("c4.5", "random_state", 0)],
)
def test_an_option_that_does_not_apply_is_refused_at_its_default(algorithm, name, default):
    with pytest.raises(OptionError, match=f"{name} is an option of"):
        gaintree.fit(TABLE, "y", algorithm=algorithm, **{name: default})


def test_a_share_as_min_cases_is_sent_to_min_leaf():
    with pytest.raises(OptionError, match="min_leaf"):
        gaintree.fit(TABLE, "y", min_cases=0.02)


def printed(shown, encoding):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)) as stream:
        print(shown)
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437", "gbk"])
def test_every_view_prints_on_a_narrow_stream(encoding):
    tree = gaintree.fit(TABLE, "y")
    steps = gaintree.steps(TABLE, "y", features="a")
    report = gaintree.evaluate(TABLE, "y", features="a", folds=2, sizes=True)
    for shown in (tree, tree.rules(), tree.rules()[0], tree.explain({"a": None}), steps, report):
        assert "\\" not in printed(shown, encoding)


def test_only_what_a_stream_lacks_is_respelled(tmp_path):
    assert "|- a <= 1.5 -> p" in printed(gaintree.fit(TABLE, "y"), "cp1252")
    steps = gaintree.steps(TABLE, "y")
    assert all(text in printed(steps, "gbk") for text in ("路况", "≤", "log2"))
    assert "\\u8def" in printed(steps, "cp1252")
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "ascii")):
        steps.save(tmp_path / "steps.txt")
    assert "log₂" in (tmp_path / "steps.txt").read_text("utf-8")
