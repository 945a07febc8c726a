import pytest

from gaintree.errors import Notice


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        (["Yes", "yes", "Yes", "YES"], "Yes"),
        (["Y", "y", "Y"], "Y"),
        (["part time", "part  time", "part time.", "ｐart time", "part time"], "part time"),
    ],
)
def test_variants_become_the_commonest_spelling(typed, cells, label):
    with pytest.warns(Notice, match=f"read as one.*as '{label}'"):
        assert set(typed(cells)) == {label}


def test_a_rare_variant_of_a_code_is_kept_but_mentioned(typed):
    with pytest.warns(Notice, match="separate categories.*'ny'"):
        assert set(typed(["NY"] * 5 + ["ny", "CA"])) == {"NY", "ny", "CA"}
