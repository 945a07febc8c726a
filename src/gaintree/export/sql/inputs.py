"""Reading each tested column so that it compares as in `predict`, and testing it."""

import math
import sys
from collections.abc import Iterable, Sequence

from sqlglot import exp

from gaintree.data.reading import unit_text
from gaintree.data.schema import Feature
from gaintree.export.sql.writer import Writer, column, of_one_type, verbatim
from gaintree.model.conditions import Condition

SOURCE = "t"
"""The table's alias. SQLite takes an unknown column for a string unless it is qualified."""

_MOST_REPEATED = 50
_CLOCKED = ("datetime", "instant", "time")


def among(subject: exp.Expr, values: Sequence[exp.Expr]) -> exp.Expr:
    if len(values) == 1:
        return exp.EQ(this=subject, expression=values[0])
    return exp.In(this=subject, expressions=list(values))


class Input:
    """One feature as a working column.

    In a screened column an unseen category is NULL and an ordered level is its position, so the
    categories are listed once. Otherwise each test lists all that pass it, which reads better.
    """

    def __init__(self, feature: Feature, writer: Writer, *, always_screened: bool) -> None:
        self.name = writer.fresh_name(feature.name)
        self._feature, self._writer = feature, writer
        self._categories = of_one_type(feature.categories, feature.name)
        self._is_screened = always_screened or len(feature.categories) > _MOST_REPEATED

    def definition(self) -> exp.Expr:
        """Return the working column in terms of the user's table."""
        reading, codes = self._reading(), range(len(self._categories))
        if not codes:
            return self._with_unit(self._without_markers(reading))
        if not self._is_screened:
            return reading
        if self._feature.kind == "ordered":
            positions = [(each, str(code)) for code in codes for each in self._constants([code])]
            return self._writer.case(positions, reading)
        return self._writer.case([(among(reading, self._constants(codes)), self._reading())])

    def is_unknown(self) -> exp.Expr:
        return exp.Is(this=column(self.name), expression=exp.Null())

    def meets(self, branch: Condition) -> exp.Expr:
        """Return a test that is true of exactly the rows that take one branch whole."""
        if branch.or_missing and branch.is_no_value and not self._categories:
            return self.is_unknown()
        if self._categories and not self._is_screened:
            wanted = {self._feature.codes[category] for category in branch.categories()}
            if branch.or_missing:  # unseen categories go where missing ones do
                test = self._not_in(set(range(len(self._categories))) - wanted)
            else:
                test = self._in(wanted)
        elif branch.codes is not None:
            test = self._not_in(branch.codes) if branch.negated else self._in(branch.codes)
        elif branch.above is not None:
            test = self._above(branch.above)
        else:
            test = self._at_most(math.inf if branch.at_most is None else branch.at_most)
        return exp.Or(this=test, expression=self.is_unknown()) if branch.or_missing else test

    def breaches(self, condition: Condition) -> list[exp.Expr]:
        """Return tests of a screened column, one of which is true if a known value fails."""
        if (codes := condition.codes) is not None:
            return [self._in(codes) if condition.negated else self._not_in(codes)]
        bounds = ((self._at_most, condition.above), (self._above, condition.at_most))
        return [test(bound) for test, bound in bounds if bound is not None]

    def _reading(self) -> exp.Expr:
        engine, kind, types = (
            self._writer.engine,
            self._feature.kind,
            {*map(type, self._categories)},
        )
        if str in types:
            template = engine.text
        elif kind == "number" or float in types:
            template = engine.number
        elif types == {bool}:
            template = engine.boolean
        else:
            template = engine.readers.get(kind, "{0}")
        stored = column(self._writer.stored_name(self._feature.name), SOURCE)
        return self._writer.filled(template, stored)

    def _without_markers(self, reading: exp.Expr) -> exp.Expr:
        arms: list[tuple[exp.Expr, str]] = []
        for number in self._feature.marked_numbers:
            operator: type[exp.Expr] = exp.EQ
            if math.isinf(number):  # which not every engine can write
                operator = exp.GT if number > 0 else exp.LT
                number = math.copysign(sys.float_info.max, number)
            constant = self._writer.threshold(self._feature.kind, number)
            arms.append((operator(this=reading.copy(), expression=constant), "NULL"))
        return self._writer.case(arms, default=reading) if arms else reading

    def _with_unit(self, reading: exp.Expr) -> exp.Expr:
        if self._feature.unit != "percent":
            return reading
        return self._writer.filled(f"{{0}} /* {unit_text(self._feature)} */", reading)

    def _constants(self, codes: Iterable[int]) -> list[exp.Expr]:
        """Return the categories, each followed by its variants."""
        values, end = [], self._writer.engine.text_end
        for code in sorted(codes):
            variants = [each for each in self._feature.variants_of(code) if "\0" not in str(each)]
            values += [self._categories[code], *variants]
        return [self._writer.value(v + end if isinstance(v, str) else v) for v in values]

    def _in(self, codes: Iterable[int]) -> exp.Expr:
        constants = self._constants(codes)
        return among(column(self.name), constants) if constants else self._never()

    def _not_in(self, codes: Iterable[int]) -> exp.Expr:
        constants = self._constants(codes)
        if len(constants) == 1:
            return exp.NEQ(this=column(self.name), expression=constants[0])
        if not constants:
            return self._is_known()
        # SQLGlot would write NOT x IN (...).
        name, *items = map(self._writer.fragment, [column(self.name), *constants])
        return verbatim(f"{name} NOT IN ({', '.join(items)})")

    def _at_most(self, bound: float) -> exp.Expr:
        if bound == math.inf:
            return self._is_known()
        if bound == -math.inf:  # which not every engine can write
            return self._compared(exp.LT, -sys.float_info.max)
        return self._compared(exp.LTE, bound)

    def _above(self, bound: float) -> exp.Expr:
        if bound == math.inf:
            return self._never()
        if bound == -math.inf:
            return self._compared(exp.GTE, -sys.float_info.max)
        return self._compared(exp.GT, bound)

    def _compared(self, operator: type[exp.Expr], bound: float) -> exp.Expr:
        is_finer = self._feature.kind in _CLOCKED and self._writer.engine.has_nanoseconds
        if is_finer and abs(bound) < 2**53:
            # The whole of the threshold's microsecond passes, as it does in `predict`.
            operator, bound = exp.LT if operator is exp.LTE else exp.GTE, math.floor(bound) + 1
        constant = self._writer.threshold(self._feature.kind, bound)
        return operator(this=column(self.name), expression=constant)

    def _is_known(self) -> exp.Expr:
        return self._writer.filled("{0} IS NOT NULL", column(self.name))

    @staticmethod
    def _never() -> exp.Expr:
        return verbatim("1 = 0")  # SQL Server has no FALSE
