"""From examples to a rule set: the rules that were found, with true counts and their classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaintree.arrays import Floats
from gaintree.data.examples import Examples
from gaintree.errors import DataError, notify
from gaintree.learn.learner import SEARCH_EFFORT, Learner
from gaintree.learn.recipe import require_event
from gaintree.learn.rule_list.finish import FoundRule
from gaintree.learn.rule_list.learner import Limits, learn_rules
from gaintree.model.classes import ClassTarget
from gaintree.model.conditions import Condition
from gaintree.model.match import Matcher, counts_by_rule
from gaintree.model.rule_model import Premise, RuleModel, rule_nodes
from gaintree.options import Options


class RuleLearner(Learner):
    """Finds one rule set, given the options of the compact tree that the search starts from."""

    def __init__(self, examples: Examples, options: Options, limits: Limits) -> None:
        super().__init__(examples, options)
        require_event(options, self.classes)
        assert isinstance(self.target, ClassTarget)
        self._target, self.limits = self.target, limits
        self._event = self.target.event_position if self.target.is_event_named else None
        if self._event is not None and len(self.classes) == 1:
            raise DataError(
                f"Every row has the one class {self.target.event!r}, so no rule can pick it out. "
                "Add rows of another class."
            )
        if self._event is not None and options.costs:
            notify(
                "With an event, every rule predicts it whatever the costs, which evaluate still "
                "reports. Leave out event to let the costs choose the rules."
            )

    def rules(self) -> RuleModel:
        cost_weights = np.ones(len(self.classes))
        if self.cost_weights:
            cost_weights = self.cost_weights.class_weights
        rng, weights = np.random.default_rng(self.options.random_state or 0), self.true_weights
        with self._threads(SEARCH_EFFORT) as threads:
            found = learn_rules(
                self.dataset, weights.copy(), cost_weights, self._event, self.limits, rng, threads
            )
        return self.counted(found)

    def counted(self, found: Sequence[FoundRule]) -> RuleModel:
        """Return the model of some rules, less those at the end that only repeat the default."""
        premises = [_premise(rule) for rule in found]
        matcher = Matcher(premises, self.features)
        matches = matcher.matches(self.dataset.matrix(np.array(matcher.columns, int)))
        matched, firsts = counts_by_rule(
            matches, self.dataset.labels, self.true_weights, len(self.classes)
        )
        # One row at the overall rates: no probability is 0, and no lead of a row is overturned.
        prior = firsts.sum(axis=0) / firsts.sum()
        *labels, default = self._labels(firsts, prior)
        while labels and labels[-1] == default:
            labels.pop()
        n_rules = len(labels)
        firsts = np.vstack([firsts[:n_rules], firsts[n_rules:].sum(axis=0)])
        tested = {each.feature.name for premise in premises[:n_rules] for each in premise}
        return RuleModel(
            nodes=rule_nodes(firsts, prior),
            features=tuple(feature for feature in self.features if feature.name in tested),
            target=self._target,
            columns=tuple(feature.name for feature in self.features),
            header=self.header,
            options=self.limits._asdict() | {"random_state": self.options.random_state},
            label_variants=self.labels.variants,
            label_markers=self.labels.markers,
            premises=tuple(premises[:n_rules]),
            labels=(*labels, default),
            matched=matched[:n_rules],
        )

    def _labels(self, firsts: Floats, prior: Floats) -> list[int]:
        """Return the class of each rule and of the default, given the rows that each decides."""
        if self._target.costs is not None:
            prior = np.empty(0)  # a high cost would let the prior alone overturn a pure rule
        merits = self._target.values(rule_nodes(firsts, prior)).merits[1:].copy()
        if self._event is not None:
            merits[:, self._event] = -np.inf
            return [*[self._event] * (len(firsts) - 1), int(self._target.decide(merits)[-1])]
        labels = self._target.decide(merits).tolist()
        if not firsts[-1].any():  # the last rule takes every row left, so it is the default
            labels[-1] = labels[-2]
        return list(labels)


def _premise(conditions: Sequence[Condition]) -> Premise:
    """Return a condition per feature, in which a range has both its limits."""
    merged: dict[str, Condition] = {}
    for condition in conditions:
        name = condition.feature.name
        both = merged[name].merged(condition) if name in merged else condition
        merged[name] = replace(
            both, at_most=None if both.is_no_value else both.at_most, in_rule=True
        )
    return tuple(each for each in merged.values() if not each.is_always_met)
