"""The tree as source for Graphviz and Mermaid, which lay it out themselves."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from gaintree.errors import counted, notify
from gaintree.model.conditions import branch_condition
from gaintree.model.model import Model
from gaintree.wording import id_tag, percent, printable, rows_text

_DOT_SHAPES = {
    "test": "",
    "leaf": ', style="rounded,filled", fillcolor="#E8ECF0"',
    "folded": ', style="rounded,dashed"',
}
_MERMAID_SHAPES = {"test": '["{}"]', "leaf": '(["{}"])', "folded": '[["{}"]]'}
_MERMAID_MOST_EDGES, _MERMAID_MOST_CHARACTERS = 500, 50_000
# Even between quotation marks Mermaid reads Markdown, HTML, formulas, icons and directives.
_MERMAID_SPECIAL = re.compile(
    r"""
    ["#$&*<>@\[\\\]_`|~ﬂ¶]
    | %(?=%) | :(?!\ ) | \.(?!\d)
    | ^[-+=](?!\d|\ ) | ^[-+](?=\ ) | (?<=\d)\)(?=\ )
    | (?<=direction)\s
    """,
    re.VERBOSE,
)


class _Box(NamedTuple):
    """A node as a chart shows it. It and its parent go by their ids."""

    node: int
    kind: Literal["test", "leaf", "folded"]
    lines: list[str]
    parent: int
    branch_lines: list[str]


def to_dot(model: Model, max_depth: int | None = None, ids: bool = False) -> str:
    """Return the tree in the DOT language. Below `max_depth`, a subtree is one box."""
    lines = [
        "digraph tree {",
        f"    graph [label={_dot_text([printable(model.target.name)])}, labelloc=t, ordering=out, "
        'fontname="Helvetica"];',
        '    node [shape=box, style=rounded, color="#66727F", fontname="Helvetica", fontsize=12];',
        '    edge [color="#66727F", arrowhead=none, fontname="Helvetica", fontsize=11];',
    ]
    for box in _boxes(model, max_depth, ids):
        lines.append(f"    n{box.node} [label={_dot_text(box.lines)}{_DOT_SHAPES[box.kind]}];")
        if box.branch_lines:
            lines.append(f"    n{box.parent} -> n{box.node} [label={_dot_text(box.branch_lines)}];")
    return "\n".join([*lines, "}", ""])


def to_mermaid(model: Model, max_depth: int | None = None, ids: bool = False) -> str:
    """Return the tree as a Mermaid flowchart. Below `max_depth`, a subtree is one box."""
    lines = ["flowchart TD"]
    for box in _boxes(model, max_depth, ids):
        branch = (
            f'n{box.parent} -->|"{_mermaid_text(box.branch_lines)}"| ' if box.branch_lines else ""
        )
        shape = _MERMAID_SHAPES[box.kind].format(_mermaid_text(box.lines))
        lines.append(f"    {branch}n{box.node}{shape}")
    source, n_edges = "\n".join([*lines, ""]), len(lines) - 2
    if n_edges > _MERMAID_MOST_EDGES or len(source) > _MERMAID_MOST_CHARACTERS:
        notify(
            f"By default Mermaid 11 draws at most {_MERMAID_MOST_EDGES} branches and "
            f"{_MERMAID_MOST_CHARACTERS:,} characters; this chart has {n_edges:,} and "
            f"{len(source):,}. Set max_depth to fold it."
        )
    return source


def _boxes(model: Model, max_depth: int | None, ids: bool) -> Iterator[_Box]:
    nodes = model.nodes
    for node in nodes.depth_first(max_depth):
        kind: Literal["test", "leaf", "folded"]
        if not nodes.n_children[node]:
            kind, name = "leaf", model.values.prediction_text(node)
        elif nodes.depth[node] == max_depth:
            kind, name = "folded", f"… {counted(model.leaves_below[node], 'leaf', 'leaves')}"
        else:
            kind, name = "test", printable(model.features[nodes.feature[node]].name)
        name = id_tag(nodes.ids[node]) + name if ids else name
        branch_lines = _branch_lines(model, node) if node else []
        lines, parent = [name, *_evidence(model, node)], nodes.ids[nodes.parent[node]]
        yield _Box(nodes.ids[node], kind, lines, parent, branch_lines)


def _evidence(model: Model, node: int) -> list[str]:
    if not model.target.is_counted:
        return []
    if model.nodes.is_empty[node]:
        return ["no rows"]
    return [rows_text(model.nodes.weight[node]), model.values.summary_text(node)]


def _branch_lines(model: Model, node: int) -> list[str]:
    condition, share = branch_condition(model, node), model.nodes.share[node]
    if model.shares_missing and condition.feature.had_missing and share > 0:
        return [condition.answer(), f"{percent(share)} of missing"]
    return [condition.answer()]


def _dot_text(lines: list[str]) -> str:
    # Graphviz reads character entities in plain labels too.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'


def _mermaid_text(lines: list[str]) -> str:
    escaped = (_MERMAID_SPECIAL.sub(lambda match: f"#{ord(match[0])};", line) for line in lines)
    return "<br>".join(escaped) or " "
