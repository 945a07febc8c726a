"""The stages of the search, in order: teach the rows, then find a tree on them."""

import math
from copy import deepcopy

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.constraints import SearchConstraints
from gaintree.learn.compact.goal import Goal
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.search import Search
from gaintree.learn.compact.significance import significant
from gaintree.learn.compact.sizing import Sizing
from gaintree.learn.compact.teacher import invented_rows
from gaintree.learn.compact.training_set import Criteria, TrainingSet
from gaintree.threads import Threads

# Invented rows help a table of up to this many real ones. Together they weigh at most twice as
# much as those, and at most as much as `_INVENTED_WEIGHT` rows.
_MOST_ROWS_HELPED, _INVENTED_SHARE, _INVENTED_WEIGHT = 8_000, 2.0, 3_000
_INVENTED_ROWS, _INVENTED_PER_ROW, _INVENTED_CELLS = 8_000, 40, 8_000_000
_ROWS_SEARCHED, _ROWS_REFINED = 20_000, 120_000
# Charges in units of χ², for a table in which half the variation is noise. Raw labels add to them,
# since they have noise that a teacher would have smoothed away.
_PER_TEST, _PER_THRESHOLD_BIT, _PER_GROUPING_BIT = 0.5, 0.2, 0.5
_PER_RAW_COLUMN_BIT, _PER_RAW_THRESHOLD_BIT, _PER_RAW_CLASS, _RAW_DEVIATIONS = 1.6, 0.8, 2.0, 3.0
_WITHIN_BUDGET = 0.7


class Stages:
    """A binned table with taught outcomes, from which trees or rules can be found."""

    def __init__(
        self, real: TrainingSet, goal: Goal, rng: np.random.Generator, threads: Threads
    ) -> None:
        self._goal, self._rng = goal, rng
        self.taught = goal.taught(real, *_invented(real, goal, rng), rng, threads)
        self.plain = Grower(real, goal.plain_criteria)

    def criteria(self, max_leaves: int | None) -> Criteria:
        """Return the criteria, with charges that match how much of a test's gain may be noise."""
        taught, criteria, n_columns = (
            self.taught,
            self._goal.criteria,
            len(self.taught.table.n_codes),
        )
        scale = 2 * taught.noise * (_WITHIN_BUDGET if max_leaves else 1)
        raw = taught.label_share**2 * taught.noise**3
        return criteria._replace(
            per_test=scale * _PER_TEST + raw * _PER_RAW_COLUMN_BIT * math.log2(n_columns + 1),
            per_threshold_bit=scale * _PER_THRESHOLD_BIT + raw * _PER_RAW_THRESHOLD_BIT,
            per_grouping_bit=scale * _PER_GROUPING_BIT,
            per_gaps_on_lighter_side=scale * _PER_TEST,
            per_class=taught.label_share * taught.noise**3 * _PER_RAW_CLASS,
            chance_deviations=taught.label_share * taught.noise * _RAW_DEVIATIONS,
        )

    def sizing(self, max_leaves: int | None, n_rows: float) -> Sizing:
        goal = self._goal
        return Sizing.of(goal.impurity, max_leaves, n_rows, self.taught.noise, goal.estimates)

    def tree(
        self, criteria: Criteria, sizing: Sizing, constraints: SearchConstraints, threads: Threads
    ) -> BinaryTree:
        """Return the best tree found, on the real rows. A large table is searched on samples."""
        table, plain = self.taught.table, self.plain
        criteria, sizing = constraints.criteria(criteria), constraints.sizing(sizing, plain)
        rng, whole = deepcopy(self._rng), Search(table, criteria, sizing, threads)

        def on_sample(size: int) -> Search:
            if len(table.rows) <= 1.5 * size:
                return whole
            sample = table.sample(table.rows["weight"], size, rng)
            own_sizing = constraints.sizing(sizing, Grower(sample, plain.criteria))
            return Search(sample, criteria, own_sizing, threads)

        outline = on_sample(_ROWS_SEARCHED)
        best = outline.hoisted(outline.restarted(outline.improved(outline.greedy()), rng))
        detail = on_sample(_ROWS_REFINED)
        best = detail.improved(best if detail is outline else detail.adopted(best))
        if detail is not whole:
            best = whole.recounted(best)
        return plain.counted(significant(whole.overgrown(best), sizing, plain))


def _invented(real: TrainingSet, goal: Goal, rng: np.random.Generator) -> tuple[Array, Floats]:
    """Return the codes and weights of invented rows; none if there are real ones enough."""
    total = float(goal.weights.sum())
    most = _INVENTED_CELLS // (len(real.n_codes) + real.n_outcomes)
    n_rows = min(_INVENTED_ROWS, math.ceil(_INVENTED_PER_ROW * total), most)
    if max(total, len(real.rows)) > _MOST_ROWS_HELPED or not n_rows:
        return real.codes[:0], np.empty(0)
    codes, sources = invented_rows(
        real.codes, goal.groups, goal.importance * goal.weights, n_rows, rng
    )
    weights = 1 / goal.importance[sources]
    return codes, weights * (min(_INVENTED_SHARE * total, _INVENTED_WEIGHT) / weights.sum())
