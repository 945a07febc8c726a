import re

import numpy as np
import pytest

import gaintree
from gaintree.data.schema import Feature
from gaintree.model.conditions import Condition
from tests.tables import repeated

LETTERS = Feature("c", "category", tuple("abcdefghij"))


@pytest.mark.parametrize(
    ("codes", "negated", "words"),
    [
        (range(2), False, "c in {a, b}"),
        (range(8), False, "c not in {i, j}"),
        (range(9), False, "c ≠ j"),
        (range(2), True, "c not in {a, b}"),
        (range(8), True, "c in {i, j}"),
    ],
)
def test_a_group_is_worded_by_its_shorter_side(codes, negated, words):
    assert str(Condition(LETTERS, codes=frozenset(codes), negated=negated)) == words


@pytest.mark.parametrize(
    ("codes", "takes_unseen", "words"),
    [
        (range(8), False, "c in {a, b, c, d, e, f, g, h}"),
        (range(8), True, "c not in {i, j}"),
        (range(4), True, "c not in {e, f, g, h, i, j}"),
        (range(2), True, "c in {a, b} or unseen"),
        ((), True, "c is missing or unseen"),
    ],
)
def test_only_the_branch_that_takes_unseen_values_excludes(codes, takes_unseen, words):
    condition = Condition(LETTERS, codes=frozenset(codes), or_missing=takes_unseen, one_branch=True)
    assert str(condition) == words


def holds(words, row):
    """Judge a condition on categories as a reader would."""
    pattern = r"(\w+) (=|≠|in|not in|is) \{?(.*?)\}?( or unseen)?( or missing)?"
    name, sign, listed, or_unseen, _ = re.fullmatch(pattern, words).groups()
    if row[name] == "H" and or_unseen:
        return True
    if sign == "is":
        return listed == "known" and row[name] != "H"
    return (row[name] in listed.split(", ")) == (sign in ("=", "in"))


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("seed", range(8))
def test_the_printed_rules_lead_an_unseen_category_to_its_leaf(seed):
    rng = np.random.default_rng(seed)
    table, risk = {}, np.zeros(600)
    for name, size in (("grade", 12), ("area", 2 + seed % 4)):
        codes = rng.choice(size, 600, p=rng.dirichlet(np.ones(size)))
        risk += 3 * rng.normal(size=size)[codes]
        is_gap = rng.random(600) < 0.1 * (seed % 2)
        table[name] = np.where(is_gap, None, np.char.add("v", codes.astype(str))).tolist()
    tree = gaintree.fit(table, np.digitize(risk, [-2, 0, 2]), algorithm="compact", max_leaves=8)
    assert tree.n_leaves > 2
    for grade in {*table["grade"], "H"} - {None}:
        for area in {*table["area"], "H"} - {None}:
            row = {"grade": grade, "area": area}
            met = [r.node for r in tree.rules() if all(holds(str(c), row) for c in r.conditions)]
            assert met == [tree.explain(row).branches[0].node]


def test_a_branch_that_no_gap_can_reach_does_not_claim_them():
    table = repeated("x y", (60, (1, "a")), (40, (2, "b")), (200, (3, "c")), (50, (None, "c")))
    text = str(gaintree.fit(table, algorithm="compact"))
    assert re.findall(r"x [≤>] \d(?: or missing)?", text) == [
        "x ≤ 2",
        "x ≤ 1",
        "x > 1",
        "x > 2 or missing",
    ]
