"""The tree as indented text."""

from gaintree.i18n import tr
from gaintree.model.conditions import branch_condition
from gaintree.model.model import Model
from gaintree.wording import aligned_percent, id_tag, leaves_text, printable, rows_text, value_text


def tree_text(model: Model, max_depth: int | None = None, ids: bool = False) -> str:
    """Return a line per node. Below `max_depth`, a subtree is shown as its number of leaves.

    Where the event's rate is shown, it stands in a column at the left, under a heading.
    """
    nodes, event, lines = model.nodes, model.values.shown_event, []
    if event is not None:
        lines.append(
            tr(
                "Rate of {target} = {event}",
                target=printable(model.target.name),
                event=value_text(model.target.event),
            )
        )
    indents = {0: ""}
    for node in nodes.depth_first(max_depth):
        tag = id_tag(nodes.ids[node]) if ids else ""
        if node:
            parent = int(nodes.parent[node])
            is_last = node == nodes.children(parent)[-1]
            indent = indents.pop(parent) if is_last else indents[parent]
            line = f"{indent}{'└─' if is_last else '├─'} {tag}{branch_condition(model, node)}"
            if nodes.n_children[node]:
                indents[node] = indent + ("   " if is_last else "│  ")
        else:
            line = tag + printable(model.target.name)
        if not nodes.n_children[node]:
            line += f" → {model.values.prediction_text(node)}"
        elif nodes.depth[node] == max_depth:
            line += f" … {leaves_text(model.leaves_below[node])}"
        if event is not None:
            rate = (
                ""
                if nodes.is_empty[node]
                else aligned_percent(model.class_values.rates[node, event])
            )
            line = f"{rate:>6}  {line}"
        lines.append(line + _evidence(model, node))
    return "\n".join(lines)


def _evidence(model: Model, node: int) -> str:
    if not model.target.is_counted:
        return ""
    if model.nodes.is_empty[node]:
        return tr("  (no rows; as its parent)")
    rows = rows_text(model.nodes.weight[node])
    if model.values.shown_event is not None and len(model.target.classes) <= 2:
        return tr("  ({rows})", rows=rows)
    return tr("  ({rows}; {summary})", rows=rows, summary=model.values.summary_text(node))
