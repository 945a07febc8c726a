"""What files hold in place of a value."""

MISSING_MARKERS = frozenset(
    {"", "?", "？", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "#N/A", "<NA>", "\\N"}
    | {"NaN", "nan", "NAN", "NaT", "NULL", "Null", "null", "(null)"}
)
SHEET_ERRORS = frozenset(
    {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
)
PLACEHOLDERS = frozenset(
    {"-", "--", "---", "–", "—", ".", "..", "...", "/", "*", "none", "nil", "missing", "unknown"}
    | {"not available", "tbd", "无", "未知", "缺失"}
    | {text.lower() for text in MISSING_MARKERS | SHEET_ERRORS}
)
"""In lower case, what people type for want of a value. It says nothing about a column's type."""
