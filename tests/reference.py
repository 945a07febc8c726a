"""ID3 and C4.5 written as plainly as possible, to test the compiled learner against.

It shares no code with gaintree. A case is (values, label, weight), with None for a missing value.
Text columns are categories and the others numbers.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import NormalDist

EPSILON = 1e-6


def beats(a, b):
    return a - b > EPSILON


def reaches(a, b):
    return not beats(b, a)


def weight(cases):
    return sum(w for _, _, w in cases)


def class_weights(cases):
    counts = Counter()
    for _, label, w in cases:
        counts[label] += w
    return counts


def errors(cases):
    return weight(cases) - max(class_weights(cases).values(), default=0)


def entropy(weights):
    total = sum(weights)
    return -sum(w / total * math.log2(w / total) for w in weights if w > EPSILON)


def scan(scored, best=0):
    holder = None
    for score, item in scored:
        if beats(score, best):
            best, holder = score, item
    return holder


@dataclass
class Test:
    __test__ = False
    column: int
    branch_of: object
    n_branches: int
    threshold: float | None = None
    gain: float = 0
    split_info: float = 0

    @property
    def ratio(self):
        return self.gain / self.split_info if self.split_info > 1e-9 else 0

    def known_branches(self, cases):
        branches = [[] for _ in range(self.n_branches)]
        for case in cases:
            if case[0][self.column] is not None:
                branches[self.branch_of(case[0][self.column])].append(case)
        return branches

    def scored(self, cases):
        branches, total = self.known_branches(cases), weight(cases)
        known = [case for branch in branches for case in branch]
        before = weight(known) * entropy(class_weights(known).values())
        after = sum(weight(branch) * entropy(class_weights(branch).values()) for branch in branches)
        self.gain = (before - after) / total
        self.split_info = entropy([*map(weight, branches), total - weight(known)])
        return self

    def route(self, cases):
        branches = self.known_branches(cases)
        known = sum(map(weight, branches))
        shares = [weight(branch) / known if known else 1 / len(branches) for branch in branches]
        unknown = [case for case in cases if case[0][self.column] is None]
        return [
            branch + [(x, label, w * share) for x, label, w in unknown if beats(share, 0)]
            for branch, share in zip(branches, shares, strict=True)
        ]


@dataclass
class Node:
    cases: list
    test: Test | None = None
    children: list = field(default_factory=list)

    def leaves(self):
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


@dataclass
class Reference:
    algorithm: str = "c4.5"
    max_depth: int | None = None
    min_cases: float = 2
    confidence: float = 0.25
    prune: bool = True
    subtree_raising: bool = True
    binary_splits: bool = False
    laplace: bool = False

    def fit(self, cases):
        self.is_id3 = self.algorithm == "id3"
        self.least = 2 * EPSILON if self.is_id3 else self.min_cases
        self.classes, self.total = sorted(class_weights(cases)), weight(cases)
        columns = zip(*(values for values, _, _ in cases), strict=True)
        self.values = [sorted(set(column) - {None}) for column in columns]
        self.root = self.grow(cases, 0)
        if not self.is_id3:
            self.collapse(self.root)
            if self.prune:
                self.root = self.pruned(self.root)
        return self

    def is_category(self, column):
        values = self.values[column]
        if any(isinstance(value, str) for value in values):
            return True
        return self.is_id3 and len(values) <= 10 and all(value % 1 == 0 for value in values)

    def grow(self, cases, depth):
        if self.is_id3:
            stops = not reaches(errors(cases), 1)
        else:
            stops = not reaches(weight(cases), 2 * self.least) or errors(cases) < EPSILON
        test = None if stops or depth == self.max_depth else self.choose(cases)
        if test is None:
            return Node(cases)
        return Node(cases, test, [self.grow(branch, depth + 1) for branch in test.route(cases)])

    def choose(self, cases):
        tests = [
            (self.category_test if self.is_category(column) else self.numeric_test)(column, cases)
            for column in range(len(self.values))
        ]
        tests = [test for test in tests if test]
        if self.is_id3:
            tests = [test for test in tests if self.is_worth_its_gaps(test, cases)]
            return scan(((test.gain, test) for test in tests), best=-1)
        if not tests:
            return None
        averaged = [test for test in tests if not self.is_many_valued(test.column)] or tests
        bar = sum(test.gain for test in averaged) / len(averaged) - 0.001
        return scan((test.ratio, test) for test in tests if test.gain >= bar)

    def is_worth_its_gaps(self, test, cases):
        total = weight(cases)
        unknown = weight(case for case in cases if case[0][test.column] is None)
        return reaches(total / 3, unknown) or reaches(test.gain * total, math.log2(total))

    def is_many_valued(self, column):
        return self.is_category(column) and reaches(len(self.values[column]), 0.3 * self.total)

    def has_two_large_branches(self, test, cases, least):
        return sum(reaches(weight(branch), least) for branch in test.known_branches(cases)) >= 2

    def category_test(self, column, cases):
        values = self.values[column]
        if not self.binary_splits:
            test = Test(column, values.index, len(values))
            return (
                test.scored(cases) if self.has_two_large_branches(test, cases, self.least) else None
            )
        tests = [Test(column, lambda x, value=value: int(x != value), 2) for value in values]
        tests = [
            t.scored(cases) for t in tests if self.has_two_large_branches(t, cases, self.least)
        ]
        return tests and (scan((test.ratio, test) for test in tests) or Test(column, None, 2))

    def numeric_test(self, column, cases):
        known = [case for case in cases if case[0][column] is not None]
        side = min(0.1 * weight(known) / len(self.classes), 25)
        least = self.least if self.is_id3 else max(self.least, side)
        tests = []
        for low, high in pairwise(sorted({values[column] for values, _, _ in known})):
            middle = (low + high) / 2 if (low + high) / 2 < high else low
            threshold = max(value for value in self.values[column] if value <= middle)
            if self.is_id3 and low <= (short := float(f"{middle:.15g}")) < high:
                threshold = short
            test = Test(column, lambda x, threshold=threshold: int(x > threshold), 2, threshold)
            if self.has_two_large_branches(test, cases, least):
                tests.append(test.scored(cases))
        best = scan(((test.gain, test) for test in tests), best=-1 if self.is_id3 else 0)
        if best is None or self.is_id3:
            return best
        best.gain -= math.log2(len(tests)) / weight(cases)
        return best if beats(best.gain, 0) else None

    def collapse(self, node):
        if sum(errors(leaf.cases) for leaf in node.leaves()) >= errors(node.cases) - 0.001:
            node.test, node.children = None, []
        for child in node.children:
            self.collapse(child)

    def upper_errors(self, n, e):
        if n < EPSILON:
            return 0
        if e < 1:
            at_none = n * (1 - self.confidence ** (1 / n))
            return (1 - e) * at_none + e * max(self.upper_errors(n, 1), 1)
        if e + 0.5 >= n:
            return n
        z, g = NormalDist().inv_cdf(1 - self.confidence), e + 0.5
        return n * (g + z * z / 2 + z * math.sqrt(g * (1 - g / n) + z * z / 4)) / (n + z * z)

    def estimate(self, node):
        return sum(self.upper_errors(weight(x.cases), errors(x.cases)) for x in node.leaves())

    def refilled(self, node, cases):
        branches = zip(node.children, node.test.route(cases), strict=True) if node.test else ()
        return Node(cases, node.test, [self.refilled(*branch) for branch in branches])

    def pruned(self, node):
        if not node.children:
            return node
        node = Node(node.cases, node.test, [self.pruned(child) for child in node.children])
        heaviest = node.children[0]
        for child in node.children:
            heaviest = child if reaches(weight(child.cases), weight(heaviest.cases)) else heaviest
        raised = self.refilled(heaviest, node.cases)
        as_tree, as_leaf = self.estimate(node), self.estimate(Node(node.cases))
        as_raised = self.estimate(raised) if self.subtree_raising else math.inf
        if reaches(as_tree + 0.1, as_leaf) and reaches(as_raised + 0.1, as_leaf):
            return Node(node.cases)
        return self.pruned(raised) if reaches(as_tree + 0.1, as_raised) else node

    @property
    def n_leaves(self):
        return sum(weight(leaf.cases) >= EPSILON for leaf in self.root.leaves())

    def probabilities(self, values, node=None, parent=None):
        node = node or self.root
        if not node.children:
            cases = node.cases if weight(node.cases) >= EPSILON else parent.cases
            counts = [class_weights(cases)[label] + self.laplace for label in self.classes]
            return [count / sum(counts) for count in counts]
        value = values[node.test.column]
        is_unseen = (
            self.is_category(node.test.column) and value not in self.values[node.test.column]
        )
        if value is not None and not is_unseen:
            return self.probabilities(values, node.children[node.test.branch_of(value)], node)
        mixed = [0] * len(self.classes)
        for child in node.children:
            share = weight(child.cases) / weight(node.cases)
            own = self.probabilities(values, child, node)
            mixed = [total + share * p for total, p in zip(mixed, own, strict=True)]
        return mixed
