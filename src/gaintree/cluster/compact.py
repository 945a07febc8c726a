"""A compact tree, searched for on a sample by one worker and then counted on every row."""

from dataclasses import replace
from functools import partial

import numpy as np

from gaintree.arrays import Floats
from gaintree.cluster.codebook import Block, Codebook
from gaintree.cluster.store import Store
from gaintree.data.column import Column
from gaintree.data.examples import Examples
from gaintree.data.matrix import Unseen, encode
from gaintree.data.table import Table
from gaintree.errors import notify
from gaintree.learn.compact.learner import priors
from gaintree.learn.learner import Learner
from gaintree.learn.recipe import Recipe
from gaintree.model.edit import recounted
from gaintree.model.model import Model
from gaintree.model.predict import Predictor

_MOST_SAMPLED = 4_000_000


def compact_model(store: Store, n_rows: int, most_rows: int) -> Model:
    # The search needs about twice the memory of growing.
    workers, share = store.workers, min(most_rows / 2, _MOST_SAMPLED, n_rows) / n_rows
    samples = store.blocks
    if share < 1:
        notify(
            f"The compact tree's tests are chosen on {share * n_rows:,.0f} of the {n_rows:,} rows, "
            "and its counts are of all. Workers with more memory take more, up to "
            f"{_MOST_SAMPLED:,}."
        )
        samples = [workers.submit(partial(_sample, share, at), b) for at, b in enumerate(samples)]
    search = workers.submit(_search, samples, store.shared_codebook, store.shared_recipe, share)
    model: Model = workers.results([search], "Searching")[0]
    if share == 1:
        return model
    model = _with_every_category(model, store.codebook)
    tasks = workers.near(store.blocks, _count, workers.shared(model), store.shared_codebook)
    stats = workers.combined(tasks, np.add, "Counting")
    nodes = recounted(model.nodes, stats.sum(axis=1), stats)
    return replace(model, nodes=replace(nodes, prior=priors(nodes, np.zeros_like(stats))))


def _sample(share: float, seed: int, block: Block) -> Block:
    """Return that share of each class's rows. Rounding up keeps rare classes, at less weight."""
    rng, rows, weights = np.random.default_rng(seed), [np.empty(0, int)], [np.empty(0)]
    for label in np.unique(block.labels):
        own = np.flatnonzero(block.labels == label)
        rows.append(np.sort(rng.choice(own, int(np.ceil(share * len(own))), replace=False)))
        weights.append(block.row_weights[rows[-1]] * min(share * len(own), 1.0))
    return block.take(np.concatenate(rows), np.concatenate(weights))


def _search(blocks: list[Block], codebook: Codebook, recipe: Recipe, share: float) -> Model:
    block = Block.joined(blocks)
    columns = [codebook.column(block, index) for index in range(len(codebook.features))]
    labels = Column(
        recipe.target.name, "category", block.labels.astype(np.int32), recipe.known_classes
    )
    spellings = {each.name: each.spelling for each in codebook.features if each.spelling}
    examples = Examples(columns, labels, block.weights, list(recipe.header), spellings)
    return Learner(examples, replace(recipe.options, n_jobs=1)).learn(share)


def _with_every_category(model: Model, codebook: Codebook) -> Model:
    """Return a sample's model with the features of the whole table."""
    whole, nodes = {feature.name: feature for feature in codebook.features}, model.nodes
    features = tuple(replace(whole[each.name], kind=each.kind) for each in model.features)
    owners = nodes.feature[nodes.parent].repeat(nodes.n_codes).tolist()
    codes = [
        features[owner].codes[model.features[owner].categories[code]]
        for owner, code in zip(owners, nodes.codes.tolist(), strict=True)
    ]
    return replace(model, features=features, nodes=replace(nodes, codes=np.array(codes, np.int32)))


def _count(blocks: list[Block], model: Model, codebook: Codebook) -> Floats:
    predictor, names = Predictor(model), [feature.name for feature in codebook.features]
    counts = np.zeros_like(model.nodes.stats)
    for block in blocks:
        table = Table(names, len(block.labels), partial(codebook.column, block))
        matrix = encode(table, model.features, Unseen())
        leaves = predictor.main_leaves(matrix, np.arange(table.n_rows), 1)[0][:, 0]
        counts += model.target.statistics(leaves, len(counts), block.labels, block.row_weights)
    return counts
