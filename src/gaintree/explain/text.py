"""The tree as indented text."""

from gaintree.errors import counted
from gaintree.model.conditions import branch_condition
from gaintree.model.model import Model
from gaintree.wording import printable, rows_text


def tree_text(model: Model, max_depth: int | None = None) -> str:
    """Return a line per node. Below `max_depth`, a subtree is shown as its number of leaves."""
    nodes, lines = model.nodes, []
    indents = {0: ""}
    for node in nodes.depth_first(max_depth):
        if node:
            parent = int(nodes.parent[node])
            is_last = node == nodes.children(parent)[-1]
            indent = indents.pop(parent) if is_last else indents[parent]
            line = f"{indent}{'└─' if is_last else '├─'} {branch_condition(model, node)}"
            if nodes.n_children[node]:
                indents[node] = indent + ("   " if is_last else "│  ")
        else:
            line = printable(model.target.name)
        if not nodes.n_children[node]:
            line += f" → {model.values.prediction_text(node)}"
        elif nodes.depth[node] == max_depth:
            line += f" … {counted(model.leaves_below[node], 'leaf', 'leaves')}"
        lines.append(line + _evidence(model, node))
    return "\n".join(lines)


def _evidence(model: Model, node: int) -> str:
    if not model.target.is_counted:
        return ""
    if model.nodes.is_empty[node]:
        return "  (no rows; as its parent)"
    return f"  ({rows_text(model.nodes.weight[node])}; {model.values.summary_text(node)})"
