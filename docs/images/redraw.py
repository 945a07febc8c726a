"""Redraw the pictures in this folder."""

from pathlib import Path

import gaintree

IMAGES = Path(__file__).resolve().parent

for name in ("tennis", "loans"):
    tree = gaintree.fit(IMAGES.parent.parent / "examples" / f"{name}.csv")
    tree.draw(IMAGES / f"{name}.svg")
