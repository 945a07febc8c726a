"""Decision trees a person can read, check and deploy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gaintree.errors import ClusterError, DataError, GaintreeError, ModelError, Notice, OptionError

if TYPE_CHECKING:
    from gaintree.api import evaluate, fit, steps
    from gaintree.cart_estimators import CARTClassifier, CARTRegressor
    from gaintree.editing.candidates import Candidates
    from gaintree.estimators import (
        C45Classifier,
        CompactTreeClassifier,
        CompactTreeRegressor,
        ID3Classifier,
        RuleSetClassifier,
    )
    from gaintree.evaluation.quantity_report import QuantityReport
    from gaintree.evaluation.report import Report
    from gaintree.evaluation.rule_report import RuleReport
    from gaintree.explain.reasons import Explanation, ReachedLeaf
    from gaintree.explain.rule_reasons import RuleExplanation
    from gaintree.explain.rules import Rule, Rules
    from gaintree.explain.steps import Steps
    from gaintree.files.read import read_table
    from gaintree.loading import load
    from gaintree.measures import entropy, gain, gain_ratio, gini
    from gaintree.rule_set import RuleSet
    from gaintree.rules_api import fit_rules
    from gaintree.segments.report import Segments
    from gaintree.tree import Tree

__all__ = [
    "C45Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "Candidates",
    "ClusterError",
    "CompactTreeClassifier",
    "CompactTreeRegressor",
    "DataError",
    "Explanation",
    "GaintreeError",
    "ID3Classifier",
    "ModelError",
    "Notice",
    "OptionError",
    "QuantityReport",
    "ReachedLeaf",
    "Report",
    "Rule",
    "RuleExplanation",
    "RuleReport",
    "RuleSet",
    "RuleSetClassifier",
    "Rules",
    "Segments",
    "Steps",
    "Tree",
    "entropy",
    "evaluate",
    "fit",
    "fit_rules",
    "gain",
    "gain_ratio",
    "gini",
    "load",
    "read_table",
    "steps",
]

# Imported on first use, so that `gaintree --help` loads no heavy library.
_MODULE_BY_NAME = {
    "C45Classifier": "estimators",
    "CARTClassifier": "cart_estimators",
    "CARTRegressor": "cart_estimators",
    "Candidates": "editing.candidates",
    "CompactTreeClassifier": "estimators",
    "CompactTreeRegressor": "estimators",
    "Explanation": "explain.reasons",
    "ID3Classifier": "estimators",
    "QuantityReport": "evaluation.quantity_report",
    "ReachedLeaf": "explain.reasons",
    "Report": "evaluation.report",
    "Rule": "explain.rules",
    "RuleExplanation": "explain.rule_reasons",
    "RuleReport": "evaluation.rule_report",
    "RuleSet": "rule_set",
    "RuleSetClassifier": "estimators",
    "Rules": "explain.rules",
    "Segments": "segments.report",
    "Steps": "explain.steps",
    "Tree": "tree",
    "entropy": "measures",
    "evaluate": "api",
    "fit": "api",
    "fit_rules": "rules_api",
    "gain": "measures",
    "gain_ratio": "measures",
    "gini": "measures",
    "load": "loading",
    "read_table": "files.read",
    "steps": "api",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
