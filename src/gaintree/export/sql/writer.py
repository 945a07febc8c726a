"""Names and constants, written so that an engine reads back exactly what the tree holds."""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta

from sqlglot import Dialect, exp

from gaintree.data import temporal
from gaintree.data.schema import Kind, Value
from gaintree.errors import GaintreeError, OptionError, listed
from gaintree.export.sql import limits
from gaintree.export.sql.engines import ENGINES

_TABLE_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|\[([^]]+)]|([^."`\[][^.]*)')
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_SHORT_DECIMAL = re.compile(r"-?\d{1,9}(\.\d{1,4})?")
_LONGEST_STEP = 62  # bits in the largest power of two that SQLite holds as an integer


def verbatim(sql: str) -> exp.Expr:
    """Return SQL that is already in the right dialect, as a node of a syntax tree."""
    return exp.Var(this=sql)


def column(name: str, table: str | None = None) -> exp.Expr:
    return exp.Column(this=identifier(name), table=table and exp.to_identifier(table))


def identifier(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=True)


def of_one_type(values: Sequence[Value], owner: str) -> Sequence[Value]:
    """Return values that one SQL column can hold: as they are or, if their types mix, as text."""
    if len({float if type(value) is int else type(value) for value in values}) <= 1:
        return values
    texts = [str(value) for value in values]
    if len(set(texts)) < len(texts):
        raise GaintreeError(
            f"A SQL column has one type, so it cannot tell apart the values of {owner!r}: "
            f"{listed(values)}. Convert them to one type and fit again."
        )
    return texts


class Writer:
    """Makes the smallest parts of one query, and renders it."""

    def __init__(self, dialect: str, taken: Iterable[str]) -> None:
        self.dialect, self.engine = dialect, ENGINES[dialect]
        generator = Dialect.get_or_raise(dialect).generator
        self._generator = generator(pretty=True, max_text_width=sys.maxsize)  # a test to a line
        self._taken = {name.casefold() for name in taken}
        self._is_table_quoted = False

    def fragment(self, node: exp.Expr | str) -> str:
        """Return SQL for `verbatim`. Line breaks in constants stay masked until `statement`."""
        return self._generator.sql(node)

    def statement(self, select: exp.Select) -> str:
        return self._generator.generate(select, copy=False)

    def filled(self, template: str, node: exp.Expr) -> exp.Expr:
        return verbatim(template.format(self.fragment(node)))

    def case(
        self,
        arms: Iterable[tuple[exp.Expr | str, exp.Expr | str]],
        subject: exp.Expr | None = None,
        default: exp.Expr | None = None,
    ) -> exp.Expr:
        """Return a CASE with an arm to a line, which SQLGlot's own layout cannot give."""
        sql = self.fragment
        lines = [f"CASE {sql(subject)}" if subject else "CASE"]
        lines += [f"WHEN {sql(when)} THEN {sql(then)}" for when, then in arms]
        lines += [f"ELSE {sql(default)}"] if default else []
        return verbatim("\n".join(lines).replace("\n", "\n  ") + "\nEND")

    def fresh_name(self, wanted: str) -> str:
        """Return a name for a working column or a step, like `wanted` but unlike any other."""
        name, count = wanted, 1
        while name.casefold() in self._taken:
            count += 1
            name = f"{wanted[:12]}_{count}"  # short enough for any engine, in any script
        self._taken.add(name.casefold())
        return name

    def table(self, name: str) -> exp.Table:
        """Return the table that `table`, `schema.table` or `catalog.schema.table` names."""
        limits.check_text(name)
        parts = list(_TABLE_PART.finditer(name))
        if not 1 <= len(parts) <= 3 or ".".join(part[0] for part in parts) != name:
            raise OptionError(
                f"{name!r} is not a table's name. Write table, schema.table or "
                "catalog.schema.table, with double quotes around a part that holds a dot."
            )
        names = [identifier(self._table_part(part)) for part in reversed(parts)]
        self._taken.add(names[0].name.casefold())
        self._is_table_quoted = parts[-1][4] is None
        return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)))

    def stored_name(self, name: str) -> str:
        """Return what `table` calls a column. Its columns were quoted if its own name is."""
        return name if self._is_table_quoted else self._unquoted(name)

    def _table_part(self, part: re.Match[str]) -> str:
        if part[4] is None:
            return part[1].replace('""', '"') if part[1] else part[2] or part[3]
        return self._unquoted(part[4])

    def _unquoted(self, name: str) -> str:
        is_folded = self.engine.capitalises_names and _PLAIN_NAME.fullmatch(name)
        return name.upper() if is_folded else name

    def value(self, value: Value) -> exp.Expr:
        """Return a category or a class."""
        if isinstance(value, str):
            limits.check_text(value)
            if self.dialect == "tsql":
                # T-SQL drops a backslash that ends a line, so the constant is cut there.
                pieces = re.split(r"(?<=\\)(?=\r?\n)", value)
                return verbatim(" + ".join(self.fragment(exp.National(this=p)) for p in pieces))
            return exp.Literal.string(value)
        if isinstance(value, bool) and self.engine.has_booleans:
            return exp.Boolean(this=value)
        return verbatim(str(int(value))) if isinstance(value, int) else self.exact(value)

    def double(self, number: float) -> str:
        """Return a constant for arithmetic. Without an exponent it would be a decimal."""
        text = repr(number).removesuffix(".0")
        return self.engine.double.format(text if "e" in text else f"{text}e0")

    def exact(self, number: float) -> exp.Expr:
        """Return a constant that equals `number` to the last bit when compared with a double."""
        if math.isinf(number):
            raise GaintreeError(
                f"Not every SQL engine has the value {number}. Make it text and fit again."
            )
        if _SHORT_DECIMAL.fullmatch(text := repr(number).removesuffix(".0")):
            return verbatim(text)
        if not self.engine.misreads_decimals:
            return verbatim(self.double(number))
        # SQLite can read a long decimal one bit off, but scaling by powers of two is exact.
        fraction, exponent = math.frexp(number)
        steps, rest = divmod(abs(exponent - 53), _LONGEST_STEP)
        sign = " * " if exponent > 53 else " / "
        scales = sign.join(str(2**bits) for bits in [rest, *[_LONGEST_STEP] * steps])
        return verbatim(f"CAST({int(fraction * 2**53)} AS REAL){sign}{scales} /* {text} */")

    def threshold(self, kind: Kind, number: float) -> exp.Expr:
        """Return a finite threshold, as the kind of value that it stands for."""
        if kind == "number":
            return self.exact(number)
        if kind not in self.engine.moments:
            return self.value(math.floor(number))
        moment = temporal.from_number(kind, math.floor(number))
        return verbatim(self.engine.moments[kind].format(self._iso(moment)))

    def _iso(self, moment: temporal.Temporal) -> str:
        if isinstance(moment, timedelta):
            hours, rest = divmod(abs(moment), timedelta(hours=1))
            sign = "-" if moment < timedelta() else ""
            return f"{sign}{hours}:{datetime.min + rest:%M:%S.%f}"
        if isinstance(moment, datetime):
            moment = moment if self.engine.has_offsets else moment.replace(tzinfo=None)
            return moment.isoformat(" ", "microseconds")
        return moment.isoformat("microseconds") if isinstance(moment, time) else moment.isoformat()
