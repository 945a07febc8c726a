"""The CASE that finds the first rule that each row matches."""

from collections.abc import Mapping

from sqlglot import exp

from gaintree.export.sql.inputs import Input
from gaintree.export.sql.whole import all_of
from gaintree.export.sql.writer import Writer, verbatim
from gaintree.model.rule_model import RuleModel


class RuleFinder:
    """Writes an arm for each rule. The CASE gives its number, and the next for the default."""

    def __init__(self, model: RuleModel, inputs: Mapping[str, Input], writer: Writer) -> None:
        self._model, self._inputs, self._writer = model, inputs, writer
        self.leaves: list[int] = model.nodes.leaves.tolist()

    def expression(self) -> exp.Expr:
        arms = []
        for number, premise in enumerate(self._model.premises, 1):
            limits = [limit for condition in premise for limit in condition.limits()]
            arms.append((all_of(limits, self._inputs, self._writer), str(number)))
        return self._writer.case(arms, default=verbatim(str(self._model.default)))
