"""Leaving out the same many-valued columns as a fit in memory does."""

from functools import partial

import numpy as np

from gaintree.arrays import Floats
from gaintree.cluster.codebook import Block, Codebook
from gaintree.cluster.workers import Future, Workers
from gaintree.data.many_valued import count_table, owes_much_to_chance


def harmful_features(
    workers: Workers, blocks: list[Future], codebook: Codebook, suspects: list[int]
) -> list[int]:
    """Return those of the suspected features whose gain owes much to chance."""
    if not suspects:
        return []
    n_classes = len(codebook.target.categories)
    shapes = {feature: (len(codebook.values[feature]), n_classes) for feature in suspects}
    stacked = workers.combined(workers.near(blocks, partial(_tables, shapes)), np.add, "Counting")
    ends = np.cumsum([n_categories for n_categories, _ in shapes.values()])
    tables = zip(suspects, np.split(stacked, ends[:-1]), strict=True)
    return [feature for feature, table in tables if owes_much_to_chance(table)]


def _tables(shapes: dict[int, tuple[int, int]], blocks: list[Block]) -> Floats:
    """Return the features' count tables, one below another."""
    tables = {feature: np.zeros(shape) for feature, shape in shapes.items()}
    for block in blocks:
        for feature, table in tables.items():
            codes = block.codes[feature]
            table += count_table(codes, block.labels, block.frequencies, shapes[feature])
    return np.concatenate(list(tables.values()))


def without_features(features: list[int], block: Block) -> Block:
    return block._replace(codes=np.delete(block.codes, features, axis=0))
