"""Headings, paragraphs and tables, written once and shown as text, Markdown or HTML."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gaintree.atomic import Output, StrPath, atomic_write, suffix_of
from gaintree.console import legible
from gaintree.errors import OptionError
from gaintree.i18n import Language

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|$&~#!]")
_STYLE = (
    ".gaintree{font:14px/1.5 system-ui,sans-serif;max-width:64em}"
    ".gaintree:not(:has(p,table,pre)){max-width:none}"
    ".gaintree h2{font-size:1.3em;margin:1.4em 0 .3em}"
    ".gaintree h3{font-size:1.05em;margin:1.6em 0 .2em}"
    ".gaintree :is(h2,h3),.gaintree :is(h2,h3)+p{break-after:avoid}"
    ".gaintree :is(h2,h3,p){overflow-wrap:anywhere}"
    ".gaintree p{margin:.4em 0}"
    ".gaintree table{border-collapse:collapse;margin:.6em 0;font-variant-numeric:tabular-nums}"
    ".gaintree th,.gaintree td{padding:.2em .7em;border-bottom:1px solid #8884;text-align:left}"
    ".gaintree th{border-bottom-color:#888;font-weight:600}"
    ".gaintree td{max-width:30em;overflow-wrap:break-word}"
    ".gaintree tr{break-inside:avoid}"
    ".gaintree .number{text-align:right}"
    ".gaintree td.number{white-space:nowrap}"
    ".gaintree .bar{border-top:.8em solid #0072b2}"
    ".gaintree .marked{background:#0072b222;font-weight:600}"
    ".gaintree pre{margin:.6em 0;padding:.6em .9em;background:#8881;white-space:pre-wrap}"
    # A line that wraps is indented, so that it is not read as the next one.
    ".gaintree pre span{display:block;padding-left:2em;text-indent:-2em;overflow-wrap:anywhere}"
    ".gaintree svg{max-width:100%;height:auto}"
    "@media screen and (max-width:600px){.gaintree :is(table,pre){font-size:min(12px,2.65vw)}"
    ".gaintree th,.gaintree td{padding:.2em .25em}"
    ".gaintree td:where(:not(.number)){min-width:4.6em;overflow-wrap:anywhere}}"
    "@media print{.gaintree{font-size:9pt;print-color-adjust:exact}}"
)


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Lines:
    """Text whose line breaks and spacing matter, such as arithmetic."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """A table. `marked` has the rows to stress.

    `align` has a letter per column: l for left, r for right, or b for bars of block characters.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    marked: Sequence[int] = field(default=())


Block = Heading | Lines | Grid | str


def to_text(blocks: Sequence[Block]) -> str:
    parts = []
    for previous, block in zip([None, *blocks], blocks, strict=False):
        if isinstance(block, Heading):
            text = f"{block.text}\n{'=-'[block.level - 1] * min(_width(block.text), 100)}"
        elif isinstance(block, Lines):
            text = "\n".join(f"  {line}" for line in block.lines)
        else:
            text = _grid_text(block) if isinstance(block, Grid) else block
        follows_on = isinstance(block, str) and isinstance(previous, Heading | str)
        parts.append(("\n" if follows_on else "\n\n") + text)
    return "".join(parts).lstrip("\n")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _grid_text(grid: Grid) -> str:
    table = [grid.header, *grid.rows]
    sizes = [[_width(cell) for cell in row] for row in table]
    widths = [max(column) for column in zip(*sizes, strict=True)]
    lines = []
    for row, row_sizes in zip(table, sizes, strict=True):
        cells = zip(row, row_sizes, widths, grid.align, strict=True)
        padded = (
            " " * (width - size) + cell if side == "r" else cell + " " * (width - size)
            for cell, size, width, side in cells
        )
        lines.append(("  " + "  ".join(padded)).rstrip())
    return "\n".join(lines)


def to_markdown(blocks: Sequence[Block]) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)

    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"{'#' * (block.level + 1)} {escaped(block.text)}")
        elif isinstance(block, Lines):
            parts.append("\n".join(f"    {line}" for line in block.lines))
        elif isinstance(block, Grid):
            header, *rows = ([*map(escaped, row)] for row in (block.header, *block.rows))
            for row in block.marked:
                rows[row] = [cell and f"**{cell}**" for cell in rows[row]]
            rule = ["--:" if side == "r" else "---" for side in block.align]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)))
        else:
            parts.append(escaped(block))
    return "\n\n".join(parts) + "\n"


def to_html(blocks: Sequence[Block], picture: str = "") -> str:
    """Return a fragment for a notebook or a page, ending with an SVG `picture` if given."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"<h{block.level + 1}>{html.escape(block.text)}</h{block.level + 1}>")
        elif isinstance(block, Lines):
            lines = html.escape("\n".join(block.lines)).split("\n")
            parts.append("<pre><span>" + "\n</span><span>".join(lines) + "</span></pre>")
        else:
            parts.append(
                _grid_html(block) if isinstance(block, Grid) else f"<p>{html.escape(block)}</p>"
            )
    # The last two classes stop notebooks from reading $5-$9 as mathematics.
    opening = f'<div class="gaintree tex2jax_ignore mathjax_ignore"><style>{_STYLE}</style>'
    return "\n".join([opening, *parts, picture, "</div>"])


def _grid_html(grid: Grid) -> str:
    def cell_html(text: str, column: int, tag: str) -> str:
        side, inner = grid.align[column], html.escape(text)
        if side == "b" and tag == "td" and text:
            # Block characters would wrap in a narrow column.
            share = len(text) / max(len(row[column]) for row in grid.rows)
            inner = f'<div class="bar" style="width:{share:.0%}"></div>'
        kind = ' class="number"' if side == "r" else ""
        return f"<{tag}{kind}>{inner}</{tag}>"

    def row_html(cells: Sequence[str], tag: str, is_marked: bool = False) -> str:
        inner = "".join(cell_html(text, column, tag) for column, text in enumerate(cells))
        return f'<tr class="marked">{inner}</tr>' if is_marked else f"<tr>{inner}</tr>"

    rows = (row_html(row, "td", at in grid.marked) for at, row in enumerate(grid.rows))
    return (
        f"<table><thead>{row_html(grid.header, 'th')}</thead><tbody>{''.join(rows)}</tbody></table>"
    )


def html_page(title: str, body: str, language: Language = "en") -> str:
    return (
        f'<!DOCTYPE html>\n<html lang="{language}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{html.escape(title)}</title></head>\n"
        f'<body style="margin:1em min(2em,2vw)">{body}</body></html>\n'
    )


class Document:
    """Something that prints well in a terminal and a notebook, and can be saved."""

    title = "gaintree"
    language: Language = "en"
    sources: Sequence[StrPath] = ()
    """The files it was made from, which `save` will not overwrite."""

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def to_text(self) -> str:
        return to_text(self.blocks())

    def to_markdown(self) -> str:
        return to_markdown(self.blocks())

    def to_html(self) -> str:
        """Return a complete page."""
        return html_page(self.title, self._repr_html_(), self.language)

    def save(self, path: Output, *, format: str | None = None) -> None:
        """Write to a path or a file object, in the `format` given or else that of its suffix."""
        formats, suffix = self._formats(), suffix_of(path, format, default=".txt")
        write = formats.get(suffix)
        if write is None and format is not None:
            raise OptionError(f"format must be one of {', '.join(formats)}, not {format!r}.")
        if write is None:
            raise OptionError(f"Cannot tell the format of {path}. End it in {', '.join(formats)}.")
        content = write()
        if hasattr(content, "to_series"):
            from gaintree.files.write import table_bytes

            content = table_bytes(content, suffix)
        with atomic_write(path, self.sources) as file:
            file.write(content.encode() if isinstance(content, str) else content)

    def _formats(self) -> dict[str, Callable[[], Any]]:
        formats = {
            ".txt": lambda: self.to_text() + "\n",
            ".md": self.to_markdown,
            ".html": self.to_html,
        }
        if to_frame := getattr(self, "to_frame", None):
            formats |= dict.fromkeys((".csv", ".parquet"), to_frame)
        return formats

    def _repr_html_(self) -> str:
        return to_html(self.blocks())

    def __repr__(self) -> str:
        return legible(self.to_text())
