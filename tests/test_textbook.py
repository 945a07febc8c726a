"""The tables through which students meet ID3 and C4.5, with figures worked by hand."""

import pytest

import gaintree
from gaintree import entropy

FISH = [[1, 1, "yes"], [1, 1, "yes"], [1, 0, "no"], [0, 1, "no"], [0, 1, "no"]]
FISH_COLUMNS = ["no surfacing", "flippers", "fish"]
PEOPLE = {
    "头发": list("长短短长短短长长"),
    "声音": list("粗粗粗细细粗粗粗"),
    "性别": list("男男男女女女女女"),
}
TENNIS_TREE = {
    "outlook": {
        "overcast": "yes",
        "rainy": {"windy": {False: "yes", True: "no"}},
        "sunny": {"humidity": {"high": "no", "normal": "yes"}},
    }
}


def test_entropies():
    assert entropy([row[-1] for row in FISH]) == pytest.approx(0.9710, abs=5e-5)
    assert entropy(PEOPLE["性别"]) == pytest.approx(0.9544, abs=5e-5)
    assert entropy(PEOPLE["性别"], base=10) == pytest.approx(0.28731326376205846)
    assert entropy(counts=[9, 5]) == pytest.approx(0.9403, abs=5e-5)
    assert entropy(counts={"good": 8, "bad": 9}) == pytest.approx(0.9975, abs=5e-5)
    assert str(entropy(["same"] * 3)) == str(entropy([])) == "0.0"


@pytest.mark.parametrize("given", [{}, {"counts": [1, -1]}, {"counts": [1], "base": 1}])
def test_entropy_refuses_nonsense(given):
    with pytest.raises(gaintree.GaintreeError):
        entropy(**given)


def test_fish_keeps_its_integer_keys():
    tree = gaintree.fit(FISH, columns=FISH_COLUMNS, algorithm="id3")
    assert (
        repr(tree.to_dict()) == "{'no surfacing': {0: 'no', 1: {'flippers': {0: 'no', 1: 'yes'}}}}"
    )
    assert tree.predict([[1, 0], [1, 1]]).tolist() == ["no", "yes"]


def test_hair_and_voice_has_two_majority_leaves():
    tree = gaintree.fit(PEOPLE, algorithm="id3")
    assert tree.to_dict() == {"声音": {"粗": {"头发": {"长": "女", "短": "男"}}, "细": "女"}}


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_tennis(examples, algorithm):
    tree = gaintree.fit(examples / "tennis.csv", algorithm=algorithm)
    assert (tree.to_dict(), tree.n_leaves, tree.depth) == (TENNIS_TREE, 5, 2)
    # Outlook gains 0.2467 of the 0.9403 bits, and the other two share the rest equally.
    assert tree.importances == pytest.approx(
        {"outlook": 0.2624, "humidity": 0.3688, "windy": 0.3688, "temperature": 0}, abs=1e-4
    )


def test_an_identifier_fools_id3_but_not_c45(examples):
    days = {"id": list("ABCDEFGHIJKLMN"), **gaintree.read_table(examples / "tennis.csv").to_dict()}
    assert gaintree.fit(days, include=["id"], algorithm="id3").used_features == ["id"]
    assert gaintree.fit(days, include=["id"]).to_dict() == TENNIS_TREE


def test_id3_solves_xor_and_c45_does_not():
    xor = [[a, b, a != b] for a in (0, 1) for b in (0, 1)] * 4
    assert gaintree.fit(xor, algorithm="id3").predict(xor).tolist() == [row[2] for row in xor]
    assert gaintree.fit(xor).n_leaves == 1
