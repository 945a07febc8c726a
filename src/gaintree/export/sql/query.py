"""The SELECT that scores a table: read the tested columns, apply the tree, name the results."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlglot import exp

from gaintree.arrays import EPSILON, Floats
from gaintree.errors import OptionError
from gaintree.export.sql import limits
from gaintree.export.sql.engines import ENGINES
from gaintree.export.sql.inputs import SOURCE, Input, among
from gaintree.export.sql.names import dialect_named
from gaintree.export.sql.rules import RuleFinder
from gaintree.export.sql.shared import Mixer, chained
from gaintree.export.sql.whole import LeafFinder
from gaintree.export.sql.writer import Writer, column, identifier, of_one_type, verbatim
from gaintree.model.match import AnyModel
from gaintree.model.model import Model

_Columns = dict[str, exp.Expr]

# Nodes times classes up to which a planner may as well repeat the tree for every output.
_MOST_UNFENCED = 1000


def to_sql(
    model: AnyModel,
    dialect: str = "duckdb",
    table: str = "data",
    keep: Sequence[str] = (),
    node: bool = False,
) -> str:
    """Return a SELECT of the `keep` columns, `prediction`, any probabilities and any `node`."""
    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    return _Query(model, dialect_named(dialect), table, keep, node).text()


def _unshared(model: Model) -> Model:
    """Return the tree in which a row of unknown value takes the heaviest branch, whole."""
    nodes = model.nodes
    share = (nodes.heaviest_child[nodes.parent] == np.arange(len(nodes))).astype(np.float64)
    share[0] = 1
    return replace(model, nodes=replace(nodes, share=share), missing="one-branch")


def _stopping_at_gaps(model: Model) -> Model:
    """Return the tree that has no answer for an unknown value, with leaves numbered from 1."""
    nodes = model.nodes
    places = np.cumsum(nodes.n_children == 0)
    unshared = replace(nodes, ids=places, share=np.zeros(len(nodes)))
    return replace(model, nodes=unshared, missing=None)


class _Query:
    """A chain of steps, each of which selects from the one before and hands on the kept columns."""

    def __init__(
        self, model: AnyModel, dialect: str, table: str, keep: list[str], node: bool
    ) -> None:
        self._model, self._engine = model, ENGINES[dialect]
        self._has_node = node
        outputs = ["prediction", *model.target.output_names, *(["node"] if node else [])]
        self._outputs = limits.safe_names(outputs, self._engine)
        self._writer = Writer(dialect, [*keep, *self._outputs])
        self._labels = of_one_type(model.target.classes, model.target.name)
        self._source = self._writer.table(table)
        self._source.set("alias", exp.TableAlias(this=exp.to_identifier(SOURCE)))
        self._keep = [self._writer.stored_name(name) for name in keep]
        self._steps: list[exp.CTE] = []

    def text(self) -> str:
        model, engine = self._model, self._engine
        tested = [self._writer.stored_name(feature.name) for feature in model.features]
        limits.check_names(tested, engine, "Rename the column and fit again.")
        limits.check_names(self._outputs, engine, "Rename the class and fit again.")
        for name in {"*", *self._outputs}.intersection(self._keep):
            raise OptionError(f"Cannot keep {name!r}. Name each column, and none of the outputs.")
        limits.check_names(
            [*self._outputs, *self._keep], engine, "Leave it out of keep, or rename it in a view."
        )
        if len(model.nodes) == 1 or not model.features:
            results = self._constant_results(int(model.nodes.leaves[0]))
        elif isinstance(model, Model) and model.shares_missing:
            results = self._shared_results(model)
        else:
            results = self._whole_results()
        select = self._select(dict(zip(self._outputs, results, strict=True)))
        if self._steps:
            select.set("with_", exp.With(expressions=self._steps))
        sql = self._writer.statement(select)
        limits.check_statement(sql, engine)
        limits.warn_of_doubts(model, engine)
        return sql

    def _constant_results(self, leaf: int) -> list[exp.Expr]:
        numbers = map(self._writer.double, self._model.values.outputs[leaf].tolist())
        results = [self._as_double(verbatim(number)) for number in numbers]
        if not self._model.target.is_counted:
            results = []
        if self._labels:
            results.insert(0, self._label(int(self._model.class_values.decisions[leaf])))
        if self._has_node:
            results.append(verbatim(str(self._model.nodes.ids[leaf])))
        return results

    def _whole_results(self) -> list[exp.Expr]:
        model, writer = self._model, self._writer
        is_large = model.nodes.stats.size > _MOST_UNFENCED
        inputs = self._read_inputs(is_large)
        finder: LeafFinder | RuleFinder
        if isinstance(model, Model):
            finder, leaf = LeafFinder(model, inputs, writer), writer.fresh_name("leaf")
        else:
            finder, leaf = RuleFinder(model, inputs, writer), writer.fresh_name("rule")
        self._add_step("leaves", {leaf: finder.expression()}, is_large)

        ids = [str(leaf_id) for leaf_id in model.nodes.ids[finder.leaves].tolist()]
        results = [self._class_of(leaf, finder.leaves, ids)] if self._labels else []
        if model.target.is_counted:
            for rates in model.values.outputs[finder.leaves].T.tolist():
                lookup = zip(ids, map(writer.double, rates), strict=True)
                results.append(self._as_double(writer.case(lookup, column(leaf))))
        return [*results, column(leaf)] if self._has_node else results

    def _class_of(self, leaf: str, leaves: Sequence[int], ids: list[str]) -> exp.Expr:
        by_class = defaultdict(list)
        for node, leaf_id in zip(leaves, ids, strict=True):
            by_class[int(self._model.class_values.decisions[node])].append(verbatim(leaf_id))
        arms = ((among(column(leaf), by_class[at]), self._label(at)) for at in sorted(by_class))
        return self._writer.case(arms)

    def _shared_results(self, model: Model) -> list[exp.Expr]:
        writer = self._writer
        inputs = self._read_inputs(True)
        mixer, values = Mixer(model, inputs, writer), model.values.outputs
        names = self._outputs[1 : 1 + values.shape[1]]
        if not np.array_equal(model.class_values.merits, values):
            values = np.hstack([values, model.class_values.merits])
            names += [
                writer.fresh_name(f"merit_{at + 1}") for at in range(len(model.target.classes))
            ]
        sums = mixer.sums(values)
        if self._engine.has_lists:
            sums = self._looked_up_first(model, sums, values, inputs)
        mixed = dict(zip(names, map(self._as_double, map(verbatim, sums)), strict=True))
        if self._has_node:
            mixed[self._outputs[-1]] = LeafFinder(_unshared(model), inputs, writer).expression()
        self._add_step("mixed", mixed, True)

        merits, best = names[-len(model.target.classes) :], writer.fresh_name("best")
        handed_on = {name: column(name) for name in mixed}
        self._add_step("ranked", {**handed_on, best: self._greatest(merits)}, len(merits) > 10)
        enough = f"{writer.fragment(column(best))} - {writer.double(EPSILON)}"
        arms = (
            (exp.GTE(this=column(merit), expression=verbatim(enough)), self._label(at))
            for at, merit in enumerate(merits)
        )
        return [writer.case(arms), *map(column, self._outputs[1:])]

    def _looked_up_first(
        self, model: Model, sums: list[str], values: Floats, inputs: dict[str, Input]
    ) -> list[str]:
        """Return sums that are worked out only for the rows that meet an unknown value."""
        writer, leaves = self._writer, model.nodes.leaves
        place = writer.fresh_name("place")
        finder = LeafFinder(_stopping_at_gaps(model), inputs, writer)
        handed_on = {each.name: column(each.name) for each in inputs.values()}
        self._add_step("places", {**handed_on, place: finder.expression()}, True)
        lists = (", ".join(map(writer.double, each)) for each in values[leaves].T.tolist())
        index = writer.fragment(column(place))
        return [
            f"COALESCE([{listed}][{index}], {mixture})"
            for listed, mixture in zip(lists, sums, strict=True)
        ]

    def _read_inputs(self, is_fenced: bool) -> dict[str, Input]:
        inputs = {
            feature.name: Input(feature, self._writer, always_screened=self._model.shares_missing)
            for feature in self._model.features
        }
        self._add_step("inputs", {i.name: i.definition() for i in inputs.values()}, is_fenced)
        return inputs

    def _label(self, index: int) -> exp.Expr:
        return self._writer.value(self._labels[index])

    def _as_double(self, arithmetic: exp.Expr) -> exp.Expr:
        return self._writer.filled(self._engine.result, arithmetic)

    def _greatest(self, names: list[str]) -> exp.Expr:
        engine = self._engine
        if len(names) == 1:
            return column(names[0])
        items = [engine.greatest_item.format(self._writer.fragment(column(n))) for n in names]
        group = engine.greatest_item.format(engine.greatest)
        return verbatim(engine.greatest.format(chained(items, ", ", group)))

    def _select(self, columns: _Columns) -> exp.Select:
        limits.check_width(len(self._keep) + len(columns), self._engine)
        selected = [column(name, None if self._steps else SOURCE) for name in self._keep]
        for name, value in columns.items():
            is_handed_on = isinstance(value, exp.Column) and value.name == name
            selected.append(
                value if is_handed_on else exp.Alias(this=value, alias=identifier(name))
            )
        return exp.Select(expressions=selected, from_=exp.From(this=self._source))

    def _add_step(self, name: str, columns: _Columns, is_fenced: bool) -> None:
        select: exp.Expr = self._select(columns)
        if is_fenced and self._engine.fence:
            select = self._writer.filled(f"{{0}}\n{self._engine.fence}", select)
        name = self._writer.fresh_name(name)  # BigQuery takes a column of that name for the step
        self._steps.append(exp.CTE(this=select, alias=exp.TableAlias(this=exp.to_identifier(name))))
        self._source = exp.Table(this=exp.to_identifier(name))
