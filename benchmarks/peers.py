"""gaintree and its peers, each as a function that prepares a fit and returns the part to time.

A peer gets the table in the form it likes best, made before the clock starts. gaintree gets the
pandas frame, so its time includes coding the columns.
"""

import numpy as np
import pandas as pd


def gaintree_c45(X, y, weights, threads):
    from gaintree import C45Classifier

    C45Classifier().fit(X[:70_000], y[:70_000])  # loads the kernels
    return lambda: C45Classifier(n_jobs=threads).fit(X, y, weights).tree_.n_leaves


def scikit_learn(X, y, weights, threads):
    from sklearn.tree import DecisionTreeClassifier

    coded = pd.get_dummies(X).to_numpy(np.float32)
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    return lambda: int(tree.fit(coded, y, weights).get_n_leaves())


def ydf_cart(X, y, weights, threads):
    import ydf

    ydf.verbose(0)
    table = X.assign(label=y) if weights is None else X.assign(label=y, weight=weights)
    learner = ydf.CartLearner(
        label="label",
        weights=None if weights is None else "weight",
        max_depth=-1,
        min_examples=2,
        validation_ratio=0.0,
        num_threads=threads,
    )
    return lambda: (learner.train(table).num_nodes() + 1) // 2


LEARNERS = {"gaintree": gaintree_c45, "scikit-learn": scikit_learn, "YDF": ydf_cart}
