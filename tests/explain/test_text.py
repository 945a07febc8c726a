import gaintree
from tests.tables import repeated


def test_the_text_tree_has_conditions_counts_and_shares(examples):
    assert gaintree.fit(examples / "tennis.csv").to_text(max_depth=1).splitlines() == [
        "play  (14 rows; yes: 64.3%, no: 35.7%)",
        "├─ outlook = overcast → yes  (4 rows; yes: 100%)",
        "├─ outlook = rainy … 2 leaves  (5 rows; yes: 60%, no: 40%)",
        "└─ outlook = sunny … 2 leaves  (5 rows; no: 60%, yes: 40%)",
    ]


def test_categories_with_no_rows_at_a_node_share_one_branch():
    table = repeated(
        "a b y", *[(9, ("p", b, "x")) for b in "rstu"], (5, ("q", "r", "y")), (4, ("q", "s", "z"))
    )
    tree = gaintree.fit(table)
    assert str(tree).splitlines()[-1] == "   └─ b in {t, u} → y  (no rows; as its parent)"
    assert tree.n_leaves == 3
    assert tree.predict_proba({"a": "q", "b": "t"}).tolist() == [[0, 5 / 9, 4 / 9]]


def test_text_cannot_break_a_line_or_steer_the_terminal():
    text = str(gaintree.fit(repeated("c y", (4, ("a\nb", "\x1b[2J")), (4, ('3" & <up>', "k")))))
    assert len(text.splitlines()) == 3
    assert "\x1b" not in text
    assert 'c = 3" & <up>' in text
