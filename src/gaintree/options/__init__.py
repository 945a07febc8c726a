"""The options, declared once for Python, the estimators, their docstrings and the command line."""

from gaintree.options.declare import option
from gaintree.options.growing import OPTIONS, Options
from gaintree.options.roles import ROLES, Roles

__all__ = ["OPTIONS", "ROLES", "Options", "Roles", "option"]
