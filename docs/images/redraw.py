"""Redraw the pictures in this folder."""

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

BOOKS = EXAMPLES / "books"
for name, algorithm in [
    ("watermelon-2.0", "id3"),
    ("watermelon-3.0", "id3"),
    ("loan-applications", "cart"),
]:
    tree = gaintree.fit(BOOKS / f"{name}.csv", algorithm=algorithm)
    tree.draw(IMAGES / f"{name}.svg", scores=True, language="zh")
for name, validation in [("grown", None), ("pruned", BOOKS / "watermelon-validation.csv")]:
    order = ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"]
    tree = gaintree.fit(
        BOOKS / "watermelon-train.csv", algorithm="id3", features=order, validation=validation
    )
    tree.draw(IMAGES / f"watermelon-{name}.svg", language="zh")
