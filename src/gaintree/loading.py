"""Opening a saved model, which needs none of the code that learns one."""

from collections.abc import Callable

from gaintree.atomic import StrPath
from gaintree.model.file.read import opened, read_file, tree_in
from gaintree.model.file.records import FORMAT
from gaintree.model.file.rule_sets import RULES_FORMAT, rules_in
from gaintree.model.match import AnyModel
from gaintree.model.rule_model import RuleModel
from gaintree.rule_set import RuleSet
from gaintree.tree import Tree

_READERS: dict[str, Callable[[bytes, int], AnyModel]] = {FORMAT: tree_in, RULES_FORMAT: rules_in}


def load(path: StrPath) -> Tree | RuleSet:
    """Return the tree or rule set in a model file, which is checked in full and never run."""
    model = opened(read_file(path), str(path), _READERS)
    return RuleSet(model) if isinstance(model, RuleModel) else Tree(model)
