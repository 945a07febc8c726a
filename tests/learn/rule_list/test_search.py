"""The search for rules: what it finds in whole tables, and what each of its stages adds."""

import numpy as np
import pytest

import gaintree
from gaintree.learn.compact.classes import ClassGoal
from gaintree.learn.compact.columns import search_columns
from gaintree.learn.rule_list import learner
from gaintree.learn.rule_list.conjunction import Conjunction, Prices, best_change
from gaintree.learn.rule_list.finish import finished
from gaintree.learn.rule_list.rewards import RightClass
from gaintree.learn.rule_list.search import ListSearch
from gaintree.rules_api import rule_learner
from gaintree.threads import Threads
from tests.tables import random_table

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")

PRICES = Prices.of(2.0)
A, B, C, D, E = range(5)


def digits(n_rows=2000, seed=0):
    rng = np.random.default_rng(seed)
    return {name: rng.integers(0, 10, n_rows) for name in "abcde"}


def two_causes(table):
    return ((table["a"] > 5) & (table["b"] > 4)) | ((table["c"] > 6) & (table["d"] > 3))


class Binned:
    """A table of digits as the search sees it: each digit is its own code."""

    def __init__(self, table, labels):
        own = rule_learner(table, labels)
        goal = ClassGoal(own.target, own.dataset.labels, np.ones(len(labels)), np.ones(2))
        rng = np.random.default_rng(0)
        self.columns, self.table = search_columns(own.dataset, goal, None, rng, Threads(1))
        self.search = ListSearch(self.table, RightClass(self.table), 4)

    def rule(self, *limits):
        """Return the rule that each column is above its limit."""
        codes = np.arange(self.table.n_codes.max())
        return Conjunction.of(
            self.table, [(at, (codes > limit) & (codes < 10)) for at, limit in limits]
        )


def limits_of(rule):
    return sorted((at, int(allowed.argmax()) - 1) for at, allowed in rule.conditions())


@pytest.fixture(scope="module")
def binned():
    return Binned(digits(), two_causes(digits()))


@pytest.mark.parametrize(
    "start",
    [[(A, 5)], [(A, 5), (B, 7)], [(A, 5), (E, 4)], [(A, 5), (B, 4), (E, 4)]],
    ids=["added", "moved", "replaced", "dropped"],
)
def test_one_change_mends_a_condition(binned, start):
    table = digits()
    gains = np.where((table["a"] > 5) & (table["b"] > 4), 1.0, -1.0)
    changed = best_change(binned.table, binned.rule(*start), np.arange(2000), gains, PRICES, 2)
    assert limits_of(changed) == [(A, 5), (B, 4)]
    assert best_change(binned.table, changed, np.arange(2000), gains, PRICES, 3) is None


def test_a_sweep_shortens_rules_and_drops_one_that_adds_nothing(binned):
    rules = [[(A, 5), (B, 4), (E, 2)], [(C, 6), (D, 3)], [(C, 8), (D, 8)]]
    start = binned.search.counted([binned.rule(*limits) for limits in rules])
    found, _ = binned.search.swept(start, PRICES)
    assert [*map(limits_of, found.rules)] == [[(A, 5), (B, 4)], [(C, 6), (D, 3)]]


def test_a_budget_drops_the_rule_that_gains_least():
    table = digits()
    binned = Binned(table, (table["a"] > 8) | (table["b"] > 6))
    start = binned.search.counted([binned.rule((A, 8)), binned.rule((B, 6))])
    assert [*map(limits_of, binned.search.settled(start, lambda _: PRICES, 1).rules)] == [[(B, 6)]]


def test_extending_adds_the_rule_that_a_list_lacks(binned):
    start = binned.search.counted([binned.rule((A, 5), (B, 4))])
    paths = [binned.rule((E, 8)), binned.rule((C, 7), (D, 5))]
    found = binned.search.extended(start, paths, 2, lambda _: PRICES, None)
    assert sorted(map(limits_of, found.rules)) == [[(A, 5), (B, 4)], [(C, 6), (D, 3)]]


def test_finishing_drops_a_rule_that_decides_nothing_or_finds_no_event(binned):
    rules = [binned.rule((A, 5)), binned.rule((A, 7)), binned.rule((E, 4))]
    for is_for_event, wanted in ((False, ["a > 5", "e > 4"]), (True, ["a > 5"])):
        found = finished(rules, binned.columns, binned.table, is_for_event)
        assert [str(rule[0]) for rule in found] == wanted


def test_the_rules_of_the_starting_tree_decide_as_it_does(monkeypatch):
    as_list, checked = learner.as_list, []

    def checking(table, tree):
        rules = as_list(table, tree)
        firsts = ListSearch(table, RightClass(table), 99).counted(rules).first_match
        pairs = set(zip(firsts.tolist(), tree.leaf_of(table.codes).tolist(), strict=True))
        checked.append((len(pairs), len(rules) + 1, len(tree.leaves(0))))
        return rules

    monkeypatch.setattr(learner, "as_list", checking)
    gaintree.fit_rules(digits(), two_causes(digits()))
    [(n_pairs, n_outcomes, n_leaves)] = checked
    assert n_pairs == n_outcomes == n_leaves > 4


@pytest.mark.parametrize("event", [None, True])
def test_two_causes_are_found_exactly_in_few_conditions(event):
    rules = gaintree.fit_rules(digits(), two_causes(digits()), event=event)
    new = digits(seed=1)
    assert rules.n_conditions == 4
    assert rules.predict(new).tolist() == two_causes(new).tolist()


def three_causes(seed, **options):
    """Return the conditions and the errors of the rules for a table without noise."""
    table = digits(seed=seed)
    labels = two_causes(table) | ((table["e"] > 7) & (table["a"] < 4))
    rules = gaintree.fit_rules(table, labels, **options)
    return rules.n_conditions, np.count_nonzero(rules.predict(table) != labels)


def test_a_fit_is_shorter_for_its_sweeps(monkeypatch):
    n_conditions, n_errors = three_causes(0)
    monkeypatch.setattr(ListSearch, "settled", lambda _, found, *others: found)
    assert n_conditions < three_causes(0)[0]
    assert n_errors == 0


def test_a_fit_uses_its_budget_better_for_trying_new_rules(monkeypatch):
    def errors():
        return sum(three_causes(seed, max_rules=3, max_conditions=2)[1] for seed in range(4))

    monkeypatch.setattr(ListSearch, "without_a_class", lambda *_: [])  # which also solves this one
    with_new_rules = errors()
    monkeypatch.setattr(ListSearch, "extended", lambda _, found, *others: found)
    assert with_new_rules < errors()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("rate", "event"), [(0.5, None), (0.2, None), (0.05, True)])
def test_noise_gives_no_rules(seed, rate, event):
    labels = np.random.default_rng([seed, 1]).random(2000) < rate
    assert gaintree.fit_rules(digits(seed=seed), labels, event=event).n_rules == 0


def test_a_rule_of_high_lift_is_found_for_a_very_rare_event():
    table = digits(60_000)
    is_risky = (table["a"] > 8) & (table["b"] > 7)
    labels = np.random.default_rng(1).random(60_000) < np.where(is_risky, 0.05, 0.001)
    rules = gaintree.fit_rules(table, labels, event=True, max_rules=3, max_conditions=3)
    assert labels.mean() < 0.0022
    assert rules.to_frame()["lift"][0] > 15
    assert rules.predict(table)[is_risky].mean() > 0.8


@pytest.mark.parametrize("seed", range(16))
def test_budgets_hold_and_every_rule_decides_some_row(seed):
    max_rules, max_conditions = 1 + seed % 4, 1 + seed % 3
    rules = gaintree.fit_rules(
        random_table(seed, 400),
        "y",
        frequency="n",
        event="k0" if seed >= 8 else None,
        max_rules=max_rules,
        max_conditions=max_conditions,
    )
    sizes = [sum(len(each.limits()) for each in premise) for premise in rules.model.premises]
    assert len(sizes) <= max_rules
    assert all(1 <= size <= max_conditions for size in sizes)
    assert rules.to_frame()["added"].min() > 0


def test_threads_do_not_change_the_rules():
    table = digits(20_000)
    labels = two_causes(table) ^ (np.random.default_rng(1).random(20_000) < 0.2)
    assert len({str(gaintree.fit_rules(table, labels, n_jobs=n_jobs)) for n_jobs in (1, 2)}) == 1
