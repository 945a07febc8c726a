"""Improving a list of rules one rule at a time, given all the others."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.learn.rule_list.conjunction import Conjunction, Prices, best_change
from gaintree.learn.rule_list.rewards import Rewards

_CHANGES_PER_VISIT = 3


class RuleList(NamedTuple):
    rules: list[Conjunction]
    first_match: Array
    """By row: the position of its rule, or the number of rules for the default."""
    stances: list[float]
    """Each rule's, and then the default's."""
    earned: Floats
    """By row."""

    @property
    def n_conditions(self) -> int:
        return sum(rule.size for rule in self.rules)

    def worth(self, price: float) -> float:
        return float(self.earned.sum()) - price * self.n_conditions


class Candidate(NamedTuple):
    rule: Conjunction
    rows: Array
    """Those that it matches."""


class ListSearch:
    def __init__(self, table: TrainingSet, rewards: Rewards, most_conditions: int) -> None:
        self._table, self._rewards, self._most_conditions = table, rewards, most_conditions
        self._rows = np.arange(len(table.rows))

    def counted(self, rules: list[Conjunction]) -> RuleList:
        first_match, left = np.full(len(self._rows), len(rules)), self._rows
        earned, stances = np.empty(len(self._rows)), []
        for position, rule in enumerate(rules):
            own = rule.matches(self._table.codes, left)
            first_match[own] = position
            stances.append(self._rewards.stance(own))
            earned[own] = self._rewards.earned(stances[-1], own)
            left = left[first_match[left] > position]
        stances.append(self._rewards.default_stance(left))
        earned[left] = self._rewards.earned(stances[-1], left)
        return RuleList(rules, first_match, stances, earned)

    def without_a_class(self, leaves: list[Conjunction]) -> list[list[Conjunction]]:
        """Return a tree's leaves less those of its commonest class, and less those of its next."""
        stances = self.counted(leaves).stances[:-1]
        return [
            [rule for rule, stance in zip(leaves, stances, strict=True) if stance != default]
            for default, _ in Counter(stances).most_common(2)
        ]

    def swept(self, found: RuleList, prices: Prices) -> tuple[RuleList, list[float]]:
        """Improve or drop each rule, from the last up. Also return what each one left gains."""
        codes, rewards = self._table.codes, self._rewards
        later = rewards.earned(found.stances[-1], self._rows)  # if no rule so far matched
        kept, surpluses = [], []
        for position in reversed(range(len(found.rules))):
            rule, stance = found.rules[position], found.stances[position]
            rows = np.flatnonzero(found.first_match >= position)
            gains = rewards.earned(stance, rows) - later[rows]
            for _ in range(_CHANGES_PER_VISIT + max(rule.size - self._most_conditions, 0)):
                changed = best_change(self._table, rule, rows, gains, prices, self._most_conditions)
                if changed is None:
                    break
                rule = changed
            matched = rule.matches(codes, self._rows)
            own = matched[found.first_match[matched] >= position]
            stance = rewards.stance(own)
            surplus = (
                rewards.earned(stance, own) - later[own]
            ).sum() - prices.condition * rule.size
            if surplus > 0:
                later[matched] = rewards.earned(stance, matched)
                kept.append(rule)
                surpluses.append(float(surplus))
        return self.counted(kept[::-1]), surpluses[::-1]

    def settled(
        self, found: RuleList, prices: Callable[[RuleList], Prices], max_rules: int | None
    ) -> RuleList:
        """Sweep, and drop the weakest rules until few enough are left."""
        found, surpluses = self.swept(found, prices(found))
        while max_rules and (n_extra := len(found.rules) - max_rules) > 0:
            kept = np.sort(np.argsort(surpluses)[max(n_extra // 3, 1) :])
            found = self.counted([found.rules[position] for position in kept])
            found, surpluses = self.swept(found, prices(found))
        return found

    def best_insertion(
        self, found: RuleList, candidates: Mapping[int, Candidate], price: float
    ) -> tuple[int, int] | None:
        """Return the candidate that gains most and its best place, whether or not it pays yet."""
        n_places, best, choice = len(found.rules) + 1, -np.inf, None
        for key, (rule, rows) in candidates.items():
            places = found.first_match[rows]
            unmatched = rows[places == n_places - 1]
            for stance in sorted({self._rewards.stance(rows), self._rewards.stance(unmatched)}):
                gains = self._rewards.earned(stance, rows) - found.earned[rows]
                by_place = np.bincount(places, gains, n_places)[::-1].cumsum()[::-1]
                # Improving it will probably shed some of its conditions.
                surplus = by_place.max() - price * rule.size / 2
                if by_place.max() > 0 and surplus > best:
                    best, choice = surplus, (key, int(by_place.argmax()))
        return choice

    def extended(
        self,
        found: RuleList,
        paths: list[Conjunction],
        n_trials: int,
        prices: Callable[[RuleList], Prices],
        max_rules: int | None,
    ) -> RuleList:
        """Try the most promising of some new rules in turn, and keep those that pay."""
        candidates = {
            key: Candidate(rule, rule.matches(self._table.codes, self._rows))
            for key, rule in enumerate(paths)
        }
        for _ in range(n_trials):
            if (choice := self.best_insertion(found, candidates, prices(found).condition)) is None:
                break
            rules = found.rules.copy()
            rules.insert(choice[1], candidates.pop(choice[0]).rule)
            trial = self.settled(self.counted(rules), prices, max_rules)
            price = prices(trial).condition
            if trial.worth(price) > found.worth(price):
                found = trial
        return self.settled(found, prices, max_rules)
