"""The messages that the source asks to have translated."""

import ast
from pathlib import Path

import gaintree

_N_FORMS = {"tr": 1, "marked": 1, "tr_count": 2}


def source_messages():
    """Return each message as a tuple of its English forms, in the order of the source."""
    messages = {}
    for path in sorted(Path(gaintree.__file__).parent.rglob("*.py")):
        calls = [
            node
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in _N_FORMS
        ]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            forms = call.args[: _N_FORMS[call.func.id]]
            assert not any(isinstance(form, ast.JoinedStr) for form in forms), (path, call.lineno)
            if all(isinstance(form, ast.Constant) for form in forms):
                messages[tuple(form.value for form in forms)] = None
    return list(messages)
