"""Scoring the tests that a node could make, and choosing one."""
