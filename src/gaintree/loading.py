"""Opening a saved model, which needs none of the code that learns one."""

from gaintree.atomic import StrPath
from gaintree.model.file.read import read_model
from gaintree.tree import Tree


def load(path: StrPath) -> Tree:
    """Return the tree in a model file. The file is checked in full, and nothing in it is run."""
    return Tree(read_model(path))
