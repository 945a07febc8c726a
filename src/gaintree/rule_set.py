"""The RuleSet that users hold. It only delegates."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

from gaintree.console import legible
from gaintree.errors import TreeOnlyError, counted
from gaintree.files.inputs import source_paths
from gaintree.fitted import Fitted, Score
from gaintree.model.file.read import opened
from gaintree.model.file.rule_sets import RULES_FORMAT, rules_in, rules_to_json
from gaintree.model.match import RulePredictor
from gaintree.model.rule_model import RuleModel
from gaintree.tree import Tree

if TYPE_CHECKING:
    import polars as pl

    from gaintree.evaluation.rule_report import RuleReport
    from gaintree.explain.rule_reasons import RuleExplanation
    from gaintree.explain.rule_table import RuleTable


class RuleSet(Fitted[RuleModel]):
    """An ordered list of rules and a default, from `gaintree.fit_rules` or `gaintree.load`.

    The first rule that a row matches decides it.
    """

    @property
    def n_rules(self) -> int:
        """The number of rules, without the default."""
        return self.model.n_rules

    @property
    def n_conditions(self) -> int:
        """The number of conditions in all the rules. A range is two."""
        return self.model.n_conditions

    def explain(self, row: Any, *, columns: Sequence[str] | None = None) -> "RuleExplanation":
        """Return why one row, such as a dict, gets its prediction."""
        from gaintree.explain.rule_reasons import RuleExplanation

        return self._sourced(RuleExplanation(self._predictor, *self._to_explain(row, columns)))

    def evaluate(
        self,
        data: Any,
        target: str | None = None,
        *,
        weight: str | None = None,
        frequency: str | None = None,
        columns: Sequence[str] | None = None,
        **reading: Any,
    ) -> "RuleReport":
        """Return how well the rules do on new labelled rows, together and each by itself.

        The arguments are those of `Tree.evaluate`.
        """
        from gaintree.evaluation.rule_report import RuleReport

        labelled = self._labelled(data, target, weight, frequency, columns, reading)
        report = RuleReport(self._predictor, *labelled)
        report.sources = (*self._sources, *source_paths(data))
        return report

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per rule, and a last one for the default, whose `rule` is null.

        `support`, `confidence` and `lift` are of all the training rows that meet the `conditions`.
        `added` and `added_confidence` are of those that meet no rule above.
        """
        return self._table().to_frame()

    def to_text(self, in_full: bool = False) -> str:
        """Return what `print` shows or, `in_full`, that with every category of a long list."""
        return self._table(in_full).to_text()

    def to_sql(self, dialect: str = "duckdb", table: str = "data", keep: Sequence[str] = ()) -> str:
        """Return a SELECT of the `keep` columns, `prediction` and a `p_<class>` for each class."""
        from gaintree.export.sql.query import to_sql

        return to_sql(self.model, dialect, table, keep)

    def to_python(self) -> str:
        """Return a module with `predict(row)` and `predict_proba(row)` that needs no package."""
        from gaintree.export.python_rules import rules_to_python

        return rules_to_python(self.model)

    def __str__(self) -> str:
        return legible(self.to_text())

    def __repr__(self) -> str:
        size = f"{counted(self.n_rules, 'rule')}, {counted(self.n_conditions, 'condition')}"
        return f"<gaintree.RuleSet for {self.model.target.name!r}: {size}>"

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()

    def __getattr__(self, name: str) -> NoReturn:
        if not name.startswith("_") and hasattr(Tree, name):
            raise TreeOnlyError.about(name)
        raise AttributeError(f"'RuleSet' object has no attribute {name!r}", name=name, obj=self)

    def _to_json(self) -> bytes:
        return rules_to_json(self.model)

    def _from_json(self, text: bytes) -> RuleModel:
        return opened(text, "The model", {RULES_FORMAT: rules_in})

    def _on_cluster(
        self, client: Any, data: Any, reading: dict[str, Any], score: Score
    ) -> NoReturn:
        raise TreeOnlyError.about("a cluster")

    @cached_property
    def _predictor(self) -> RulePredictor:
        return RulePredictor(self.model)

    def _table(self, in_full: bool = False) -> "RuleTable":
        from gaintree.explain.rule_table import MOST_LISTED, RuleTable

        return RuleTable(self.model, None if in_full else MOST_LISTED)
