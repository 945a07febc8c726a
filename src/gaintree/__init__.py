"""Decision trees a person can read, check and deploy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gaintree.errors import ClusterError, DataError, GaintreeError, ModelError, Notice, OptionError

if TYPE_CHECKING:
    from gaintree.api import evaluate, fit, steps
    from gaintree.cart_estimators import CARTClassifier, CARTRegressor
    from gaintree.estimators import (
        C45Classifier,
        CompactTreeClassifier,
        CompactTreeRegressor,
        ID3Classifier,
        RuleSetClassifier,
    )
    from gaintree.files.read import read_table
    from gaintree.loading import load
    from gaintree.measures import entropy, gain, gain_ratio, gini
    from gaintree.rule_set import RuleSet
    from gaintree.rules_api import fit_rules
    from gaintree.tree import Tree

__all__ = [
    "C45Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "ClusterError",
    "CompactTreeClassifier",
    "CompactTreeRegressor",
    "DataError",
    "GaintreeError",
    "ID3Classifier",
    "ModelError",
    "Notice",
    "OptionError",
    "RuleSet",
    "RuleSetClassifier",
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
    "CompactTreeClassifier": "estimators",
    "CompactTreeRegressor": "estimators",
    "ID3Classifier": "estimators",
    "RuleSet": "rule_set",
    "RuleSetClassifier": "estimators",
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
