import pytest

import gaintree


@pytest.fixture
def model(tmp_path, examples):
    gaintree.fit(examples / "tennis.csv").save(tmp_path / "tennis.json")
    return tmp_path / "tennis.json"
