"""The Tree that users hold. It only delegates."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from gaintree.atomic import Output, atomic_write, check_output, suffix_of
from gaintree.console import legible
from gaintree.data.matrix import Unseen
from gaintree.errors import OptionError, counted
from gaintree.explain.importance import importances
from gaintree.explain.text import tree_text
from gaintree.files.inputs import read_options, source_paths, tables_to_score
from gaintree.fitted import Fitted, Score
from gaintree.i18n import Language, speaking
from gaintree.model import textbook
from gaintree.model.file.read import from_json
from gaintree.model.file.write import to_json
from gaintree.model.model import Model
from gaintree.model.predict import Predictor
from gaintree.options import OPTIONS, Options
from gaintree.wording import printable

if TYPE_CHECKING:
    from gaintree.editing.candidates import Candidates
    from gaintree.evaluation.quantity_report import QuantityReport
    from gaintree.evaluation.report import Report
    from gaintree.explain.reasons import Explanation
    from gaintree.explain.rules import Rules
    from gaintree.segments.report import Segments


def _checked_depth(max_depth: int | None) -> int | None:
    return Options(max_depth=max_depth).max_depth


class Tree(Fitted[Model]):
    """A decision tree, from `gaintree.fit`, `gaintree.load` or `Tree.from_dict`.

    Examples
    --------
    >>> tree = Tree.from_dict({"hull": {"oak": "floats", "iron": "sinks"}})
    >>> print(tree)
    class
    ├─ hull = oak → floats
    └─ hull = iron → sinks
    >>> tree.predict({"hull": ["iron", "oak"]}).tolist()
    ['sinks', 'floats']
    """

    @property
    def n_leaves(self) -> int:
        """The number of leaves that hold training rows."""
        return self.model.n_leaves

    @property
    def depth(self) -> int:
        """The most tests on any path; 0 for a single leaf."""
        return len(self.model.nodes.levels) - 1

    @property
    def importances(self) -> dict[str, float]:
        """Each column's share of the information that the tests gain, highest first."""
        return importances(self.model)

    def apply(
        self, data: Any, *, columns: Sequence[str] | None = None, client: Any = None, **reading: Any
    ) -> NDArray[np.int64]:
        """Return the id of each row's leaf. The arguments are those of `predict`.

        A row that is shared among branches takes the heaviest at each such test.
        """
        return self._apply(Predictor.leaf_ids, data, columns, client, reading)

    def segments(
        self,
        data: Any = None,
        target: str | None = None,
        *,
        event: Any = None,
        weight: str | None = None,
        frequency: str | None = None,
        dialect: str = "duckdb",
        table: str = "data",
        columns: Sequence[str] | None = None,
        **reading: Any,
    ) -> "Segments":
        """Return each leaf's rule, size and rate or mean, highest first.

        Parameters
        ----------
        data : path, data frame, dict, array or list of rows, optional
            Later rows to compare with the training rows. They need no labels.
        target, weight, frequency, columns, **reading
            For `data`, as in `evaluate`, but the weights are by default the columns of the same
            names as in training. `""` counts without.
        event : optional
            The class to rank by, in place of the tree's own.
        dialect, table : str
            For the query in a saved pack, as in `to_sql`.
        """
        from gaintree.export.sql.names import dialect_named
        from gaintree.segments.figures import with_event
        from gaintree.segments.report import Segments
        from gaintree.segments.tally import tally_tables

        model, dialect, later = with_event(self.model, event), dialect_named(dialect), None
        given = {"target": target, "weight": weight, "frequency": frequency, "columns": columns}
        if data is not None:
            inherited = model.inherited_weights(
                {role: given[role] for role in ("weight", "frequency") if given[role] is not None}
            )
            name, weight, frequency, needed = self._labelled_columns(
                target, inherited.get("weight", weight), inherited.get("frequency", frequency)
            )
            optional = [*inherited.values()]
            if target is None:
                optional += [name, model.target.exposure or name]
            layouts = [model.columns, (*model.columns, name), *model.layouts[1:]]
            tables = tables_to_score(data, needed, layouts, columns, reading, name, optional)
            predictor = self._predictor if model is self.model else Predictor(model)
            later = tally_tables(predictor, tables, name, weight, frequency, optional)
        elif unused := [name for name, value in (given | reading).items() if value is not None]:
            raise OptionError(f"{unused[0]} applies to later rows. Give those, or leave it out.")
        segments = Segments(model, later, dialect, table)
        segments.sources = (*self._sources, *source_paths(data))
        return segments

    def explain(self, row: Any, *, columns: Sequence[str] | None = None) -> "Explanation":
        """Return why one row, such as a dict, gets its prediction."""
        from gaintree.explain.reasons import Explanation

        return self._sourced(Explanation(self._predictor, *self._to_explain(row, columns)))

    def rules(self, *, ids: bool = False) -> "Rules":
        """Return one rule per leaf, with its support and its rates, or its mean and spread."""
        from gaintree.explain.rules import Rules

        return self._sourced(Rules(self.model, ids))

    def evaluate(
        self,
        data: Any,
        target: str | None = None,
        *,
        weight: str | None = None,
        frequency: str | None = None,
        columns: Sequence[str] | None = None,
        **reading: Any,
    ) -> "Report | QuantityReport":
        """Return how well the tree does on labelled rows, which it should not have been grown on.

        `target` is the column of labels, by default named as in training. `weight` and `frequency`
        name columns, as in `gaintree.fit`.
        """
        from gaintree.evaluation.quantity_report import QuantityReport
        from gaintree.evaluation.quantity_trials import quantity_trial_on_tables
        from gaintree.evaluation.report import Report
        from gaintree.evaluation.trials import try_on

        tables, target, weight, frequency = self._labelled(
            data, target, weight, frequency, columns, reading
        )
        test = self._predictor, tables, target, weight, frequency
        title = f"Test of the tree for {printable(target)}"
        report = (
            Report([try_on(*test)], title)
            if self.classes
            else QuantityReport([quantity_trial_on_tables(*test)], title)
        )
        report.sources = (*self._sources, *source_paths(data))
        return report

    def candidates(self, node: int, data: Any, **reading: Any) -> "Candidates":
        """Return each column's best test at a node, ranked, with the branches' rows and rates.

        `node` is an id, as `to_text(ids=True)` shows. The other arguments are those of `refit`.
        """
        from gaintree.editing.candidates import Candidates
        from gaintree.editing.rows import Source

        candidates = Candidates(self.model, node, Source(self.model, data, reading))
        candidates.sources = (*self._sources, *source_paths(data))
        return candidates

    def prune(self, node: int) -> "Tree":
        """Return a new tree in which the node with this id is a leaf."""
        from gaintree.editing.edits import prune

        return Tree(prune(self.model, node), self._sources)

    def split(self, node: int, column: str, data: Any, at: Any = None, **reading: Any) -> "Tree":
        """Return a new tree, counted on `data`, in which a node tests `column` and nothing more.

        `at` is a threshold, a list of them, or a list of groups of categories. Left out, it is the
        column's best test. The other arguments are those of `refit`.
        """
        from gaintree.editing.edits import split
        from gaintree.editing.rows import Source

        model = split(self.model, node, column, at, Source(self.model, data, reading))
        return Tree(model, (*self._sources, *source_paths(data)))

    def grow(self, node: int, data: Any, **options: Any) -> "Tree":
        """Return a new tree, counted on `data`, with a subtree grown afresh at a node.

        It has the tree's own options and constraints, unless `options` gives others, which then
        hold for the new subtree. Those of `refit` may be given too.
        """
        from gaintree.editing.edits import grow
        from gaintree.editing.rows import Source

        growing = {name: options.pop(name) for name in OPTIONS if name in options}
        model = grow(self.model, node, Source(self.model, data, options), growing)
        return Tree(model, (*self._sources, *source_paths(data)))

    def refit(self, data: Any, **reading: Any) -> "Tree":
        """Return a new tree with the same tests, and the counts of the labelled rows in `data`.

        `reading` takes `target`, `columns`, the roles of columns and the options for a file, as
        `gaintree.fit` does. The labels, weights and exposure are by default named as in training.
        """
        from gaintree.editing.edits import refit
        from gaintree.editing.rows import Source

        model = refit(self.model, Source(self.model, data, reading))
        return Tree(model, (*self._sources, *source_paths(data)))

    def draw(
        self,
        path: Output,
        *,
        format: str | None = None,
        highlight: Any = None,
        max_depth: int | None = None,
        ids: bool = False,
        scores: bool = False,
        language: Language = "en",
    ) -> None:
        """Write a picture (.svg, .png or .pdf) or an interactive page (.html).

        `path` may be a file object. `format` replaces a suffix; with neither, that gets SVG.
        `highlight` is a row whose path to mark, and `max_depth` folds deeper levels. `ids` puts
        each node's id in a picture; the page always has them. `scores` adds each node's entropy and
        gain to a picture, or for CART its Gini figures, and `language` may be "zh" for Chinese.
        """
        check_output(path, self._sources)
        suffix, depth = suffix_of(path, format, default=".svg"), _checked_depth(max_depth)
        row = None if highlight is None else self._one_row(highlight, None, Unseen())
        if suffix in (".svg", ".png", ".pdf"):
            from gaintree.draw.picture import render

            reached = row and self._predictor.reach(row)
            with speaking(language):
                content = render(
                    self.model,
                    cast(Any, suffix),
                    highlight=reached,
                    max_depth=depth,
                    ids=ids,
                    scores=scores,
                )
        elif suffix == ".html":
            if scores or language != "en":
                raise OptionError(
                    "scores and language are for pictures, not for the page. "
                    "Draw an .svg, .png or .pdf."
                )
            from gaintree.draw.page.build import page_html

            case = row and row.at(np.arange(len(self.model.features)), 0).tolist()
            content = page_html(self.model, case=case, max_depth=depth).encode()
        elif format is not None:
            raise OptionError(f"format must be svg, png, pdf or html, not {format!r}.")
        else:
            raise OptionError(
                f"Cannot tell what to draw in {path}. End it in .svg, .png, .pdf or .html."
            )
        with atomic_write(path, self._sources) as file:
            file.write(content)

    def to_sql(
        self,
        dialect: str = "duckdb",
        table: str = "data",
        keep: Sequence[str] = (),
        *,
        node: bool = False,
    ) -> str:
        """Return a SELECT of the `keep` columns, `prediction` and any class's `p_<class>`.

        With `node`, the last column is the id that `apply` gives.
        """
        from gaintree.export.sql.query import to_sql

        return to_sql(self.model, dialect, table, keep, node)

    def to_python(self) -> str:
        """Return a module with `predict`, `predict_proba` and `apply` that needs no package."""
        from gaintree.export.python import to_python

        return to_python(self.model)

    def to_onnx(self) -> bytes:
        """Return an ONNX model with an input per tested column. It needs the `onnx` extra."""
        from gaintree.export.onnx import to_onnx

        return to_onnx(self.model)

    def to_dot(self, max_depth: int | None = None, *, ids: bool = False) -> str:
        """Return the tree in Graphviz's DOT language, with each node's id if `ids`."""
        from gaintree.export.graphs import to_dot

        return to_dot(self.model, _checked_depth(max_depth), ids)

    def to_mermaid(self, max_depth: int | None = None, *, ids: bool = False) -> str:
        """Return the tree as a Mermaid flowchart, with each node's id if `ids`."""
        from gaintree.export.graphs import to_mermaid

        return to_mermaid(self.model, _checked_depth(max_depth), ids)

    def to_text(
        self, max_depth: int | None = None, *, ids: bool = False, language: Language = "en"
    ) -> str:
        """Return what `print` shows, down to `max_depth` if given, with node ids if `ids`.

        `language` is "en" or "zh".
        """
        with speaking(language):
            return tree_text(self.model, _checked_depth(max_depth), ids)

    def to_dict(self) -> Any:
        """Return the tree as `{feature: {value: subtree or label}}`, or its label if it is a leaf.

        A threshold's keys are text such as "≤ 2.5". Categories that share a subtree are one tuple.
        """
        return textbook.to_dict(self.model)

    @classmethod
    def from_dict(cls, tree: Any) -> "Tree":
        """Return a tree with the categorical tests of a nested dict. It has no counts."""
        return cls(textbook.from_dict(tree))

    def __str__(self) -> str:
        return legible(self.to_text())

    def __repr__(self) -> str:
        leaves = counted(self.n_leaves, "leaf", "leaves")
        return f"<gaintree.Tree for {self.model.target.name!r}: {leaves}, depth {self.depth}>"

    def _repr_html_(self) -> str:
        from gaintree.draw.picture import notebook_picture
        from gaintree.explain.document import to_html

        return to_html([], notebook_picture(self.model))

    def _to_json(self) -> bytes:
        return to_json(self.model)

    def _from_json(self, text: bytes) -> Model:
        return from_json(text)

    def _on_cluster(
        self, client: Any, data: Any, reading: dict[str, Any], score: Score
    ) -> NDArray[Any]:
        from gaintree.cluster.predict import scores_on_cluster

        return scores_on_cluster(client, data, read_options(reading), self.model, score)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.model)
