import numpy as np

from gaintree.learn.criteria.entropy import fill_logs


def test_logarithms_agree_with_numpy():
    logs, counts = np.empty(100_000), np.arange(1, 100_000)
    fill_logs(logs)
    np.testing.assert_allclose(logs[1:], counts * np.log2(counts), rtol=2e-14)
    assert (logs[0], logs[1], logs[1024]) == (0, 0, 10240)
