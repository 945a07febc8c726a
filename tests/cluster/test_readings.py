"""A cluster records how a file was read, and reads later tables by that record."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import gaintree
from tests.export.test_one_answer import MARKERS, SIZES, fitted_to_mess


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
def test_a_messy_file_gives_the_same_features_and_answers(client, tmp_path):
    local, path, typed, expected = fitted_to_mess(3, tmp_path)
    tree = gaintree.fit(path, missing=MARKERS, ordered={"size": SIZES}, client=client)
    assert tree.model.features == local.model.features
    frame = pd.DataFrame(typed).astype({"born": "datetime64[us]"})
    for data in (path, dd.from_pandas(frame, npartitions=2)):
        np.testing.assert_allclose(tree.predict_proba(data, client=client), expected, atol=1e-9)
