"""Redraw the pictures in this folder."""

from pathlib import Path

import gaintree

IMAGES = Path(__file__).resolve().parent
EXAMPLES = IMAGES.parent.parent / "examples"

for name in ("tennis", "loans"):
    gaintree.fit(EXAMPLES / f"{name}.csv").draw(IMAGES / f"{name}.svg")
accounts = gaintree.fit(EXAMPLES / "accounts.csv", algorithm="compact", max_leaves=6)
accounts.draw(IMAGES / "accounts.svg")
