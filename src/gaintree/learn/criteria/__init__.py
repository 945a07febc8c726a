"""Scoring the tests that a node could make, and choosing one.

For ID3 and C4.5, `entropy` is the criterion, and `table_cuts` and `sorted_cuts` search for an
attribute's best test under it. For CART, `impurity` has the criteria, and `binary_cuts` and
`grouping` search. Each test is one of the `candidates`. `stopping` and `choice` decide.
"""
