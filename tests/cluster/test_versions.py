"""Every worker must have the client's version."""

import pytest

from gaintree import ClusterError
from gaintree.cluster import workers


@pytest.mark.parametrize(
    ("last", "words"), [("0.0.1", "0.0.1"), (ModuleNotFoundError(), "no version")]
)
def test_one_worker_of_another_version_is_named(client, monkeypatch, last, words):
    answers = {"first": workers._own_version(), "last": last}
    monkeypatch.setattr(client, "run", lambda *_, **__: answers)
    with pytest.raises(ClusterError, match=f"at last has {words}"), workers.workers_of(client):
        pytest.fail("The job started.")


def test_a_task_refuses_a_worker_that_the_first_check_missed(client):
    with workers.workers_of(client) as job:
        task = workers.Checked(abs)
        assert job.results([client.submit(task, -1)]) == [1]
        task.version = "9.9"
        with pytest.raises(ClusterError, match=r"Install 9\.9 on every worker"):
            job.results([client.submit(task, -2)])
