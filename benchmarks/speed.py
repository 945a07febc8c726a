"""Time gaintree beside its peers, and write the figures into docs/performance.md. Linux only."""

import argparse
import re
from functools import partial
from pathlib import Path

import budgets
import commands
import features
import fits
import interfaces
from clock import apart

DOCS = Path(__file__).parent.parent / "docs"
PARTS = ("fits", "cart", "interfaces", "searches", "budgets", "features", "commands")


def write(part, text, name="performance.md"):
    page = DOCS / name
    between_markers = re.compile(rf"(?<=<!-- {part} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page.write_text(
        between_markers.sub(lambda _: f"\n{text}\n\n", page.read_text("utf-8"), count=1), "utf-8"
    )
    print(text, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, help="the folder that has data/large")
    parser.add_argument("--rows", type=int, default=150_000)
    parser.add_argument("--columns", type=int, default=28)
    parser.add_argument("--seed", type=int, default=2063)
    parser.add_argument("--cap", type=float, default=25, help="seconds for a peer")
    parser.add_argument(
        "--quick", action="store_true", help="leave out the slowest peers, and ten million rows"
    )
    settings = parser.parse_args()
    if "fits" in settings.parts:
        table, ratios = fits.measure(settings)
        (DOCS / "images" / "speed.svg").write_text(fits.chart(ratios), "utf-8")
        write("fits", table)
    if "cart" in settings.parts:
        write("cart", fits.measure_cart(settings.seed))
    if "interfaces" in settings.parts:
        write("interfaces", interfaces.measure(settings.seed, settings.quick))
    if "searches" in settings.parts:
        write("searches", apart(partial(features.measure_searches, settings.seed), None))
    if "budgets" in settings.parts:
        write("budgets", budgets.measure(settings.seed))
    if "features" in settings.parts:
        write("features", apart(partial(features.measure, settings.seed), None))
    if "commands" in settings.parts:
        write("commands", commands.measure(settings.seed))


if __name__ == "__main__":
    main()
