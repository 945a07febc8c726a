"""The committee's pack as one HTML file, which needs no script and prints whole."""

import html
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from gaintree.draw.picture import render
from gaintree.explain.document import Block, Grid, Heading, Lines, html_page, to_html
from gaintree.segments.charts import charts

if TYPE_CHECKING:
    from gaintree.segments.report import Segments

_WIDEST_UPRIGHT = 1100
_STYLE = """
@page { margin: 15mm 14mm; @bottom-right {
  content: counter(page) " / " counter(pages); font: 8pt system-ui, sans-serif; color: #66727F } }
@page wide { size: landscape }
main { max-width: 64em; margin: auto; color: #1C2733; font: 14px/1.5 system-ui, sans-serif;
  print-color-adjust: exact }
main h1 { font-size: 1.8em; line-height: 1.2; margin: .6em 0; padding-bottom: .4em;
  border-bottom: 3px solid #0072B2; overflow-wrap: anywhere }
main .gaintree { font: inherit; max-width: none }
main .gaintree h2 { color: #0072B2; break-after: avoid }
main .gaintree th { background: #EEF3F7; vertical-align: bottom }
main .gaintree td { vertical-align: top; overflow-wrap: break-word }
main .gaintree td.number { white-space: nowrap }
main .gaintree .marked { background: #E69F0026 }
main .gaintree pre { white-space: pre-wrap; overflow-wrap: anywhere; font-size: .85em }
main tr, .charts, .tree, .settings { break-inside: avoid }
section { overflow-x: auto }
.segments table, .later table { width: 100% }
.segments td:nth-child(2) { overflow-wrap: anywhere; min-width: 14em }
.charts { display: flex; flex-wrap: wrap; gap: 1em; margin-top: 1.2em }
.charts svg { flex: 1 1 300px; min-width: 0; max-width: 520px !important }
.definitions { color: #55606C; font-size: .9em }
@media print {
  body { margin: 0 !important }
  main { font-size: 8.5pt; max-width: none }
  main .gaintree th, main .gaintree td { padding: .25em .5em }
  section { overflow: visible }
  .tree svg { zoom: .8; max-height: 290mm }
  .wide { page: wide }
  .wide svg { max-height: 205mm }
}
"""


def pack_html(segments: "Segments") -> str:
    figures, words = segments.figures, segments.words
    picture = render(figures.model, ".svg", ids=True).decode()
    size = ElementTree.fromstring(picture).attrib
    is_wide = int(size["width"]) > max(_WIDEST_UPRIGHT, int(size["height"]))
    parts = [
        f"<main><style>{_STYLE}</style><h1>{html.escape(segments.title)}</h1>",
        _section("summary", [segments.totals_grid(), *words.findings()]),
        f'<div class="charts">{"".join(charts(figures, words))}</div>',
        _section("segments", [Heading("Segments in training"), segments.training_grid()]),
    ]
    if figures.later:
        parts.append(_section("later", [Heading("New rows"), segments.later_grid(figures.later)]))
    parts += [
        _section("definitions", [*words.definitions()]),
        _section("tree wide" if is_wide else "tree", [Heading("The tree")], picture),
        _section(
            "settings", [Heading("Settings"), Grid(["Setting", "Value"], words.settings(), "ll")]
        ),
        _section("sql", [Heading(f"SQL for {segments.dialect}"), Lines([segments.sql])]),
        "</main>",
    ]
    return html_page(segments.title, "\n".join(parts))


def _section(name: str, blocks: list[Block], picture: str = "") -> str:
    return f'<section class="{name}">{to_html(blocks, picture)}</section>'
