"""Scoring the tests that a node could make, and choosing one.

`entropy` is the criterion. `table_cuts`, `sorted_cuts` and `grouping` search for an attribute's
best test under it, and fill in one of the `candidates`. `stopping` and `choice` decide.
"""
