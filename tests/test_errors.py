import warnings

import gaintree
from gaintree import errors


def test_notices_of_new_categories_are_not_remembered_without_end():
    tree = gaintree.fit({"sky": ["clear", "rain"] * 2, "walk": ["yes", "no"] * 2})
    with warnings.catch_warnings(record=True, action="default") as shown:
        for number in range(1200):
            for _ in range(1 if number else 3):
                tree.predict({"sky": [f"new {number}"]})
    assert len(shown) == 1200
    assert shown[0].filename == __file__
    assert len(errors._issued) + len(globals().get("__warningregistry__", ())) < 1000
