"""The options, declared once for Python, the estimators, their docstrings and the command line."""

from gaintree.options.declare import option
from gaintree.options.growing import OF_WHOLE_TREE, OPTIONS, Options
from gaintree.options.roles import ROLES, Roles

__all__ = ["OF_WHOLE_TREE", "OPTIONS", "ROLES", "Options", "Roles", "option"]
