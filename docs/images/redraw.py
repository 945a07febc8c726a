"""Redraw the pictures in this folder; the Chinese tutorial's too, if given its `books` folder."""

import sys
from pathlib import Path

import gaintree

IMAGES = Path(__file__).resolve().parent
EXAMPLES = IMAGES.parent.parent / "examples"

for name in ("tennis", "loans"):
    gaintree.fit(EXAMPLES / f"{name}.csv").draw(IMAGES / f"{name}.svg")
accounts = gaintree.fit(EXAMPLES / "accounts.csv", algorithm="compact", max_leaves=6)
accounts.draw(IMAGES / "accounts.svg")

tennis = EXAMPLES / "tennis.csv"
gaintree.fit(tennis, algorithm="id3").draw(IMAGES / "tennis-scores.svg", scores=True)
gaintree.fit(tennis, algorithm="cart", ccp_alpha=0.1).draw(IMAGES / "tennis-cart.svg", scores=True)

gaps = gaintree.fit(EXAMPLES / "watermelon-gaps.csv", missing="-", algorithm="id3", max_depth=2)
gaps.draw(IMAGES / "watermelon-gaps.svg", language="zh")

if len(sys.argv) > 1:
    books = Path(sys.argv[1])
    for name, algorithm in [
        ("watermelon-2.0", "id3"),
        ("watermelon-3.0", "id3"),
        ("loan-applications", "cart"),
    ]:
        tree = gaintree.fit(books / f"{name}.csv", algorithm=algorithm)
        tree.draw(IMAGES / f"{name}.svg", scores=True, language="zh")
    melons = gaintree.read_table(books / "watermelon-2.0.csv")
    held_out = melons["编号"].is_in([4, 5, 8, 9, 11, 12, 13])
    for name, validation in [("grown", None), ("pruned", melons.filter(held_out))]:
        order = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]
        tree = gaintree.fit(
            melons.filter(~held_out), algorithm="id3", features=order, validation=validation
        )
        tree.draw(IMAGES / f"watermelon-{name}.svg", language="zh")
