import pytest
from distributed import Client, LocalCluster

from gaintree.cluster import fit


def start_workers():
    return LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


@pytest.fixture(scope="package")
def client():
    with start_workers() as cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture
def hand_over_at(monkeypatch):
    """Set the most rows of a node that one worker finishes."""
    return lambda n_rows: monkeypatch.setattr(fit, "rows_per_job", lambda *_: n_rows)
