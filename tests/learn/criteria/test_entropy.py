import numpy as np

from gaintree.learn.criteria.entropy import fill_logs, log2_or_more


def test_logarithms_agree_with_numpy():
    logs, counts = np.empty(100_000), np.arange(1, 100_000)
    fill_logs(logs)
    np.testing.assert_allclose(logs[1:], counts * np.log2(counts), rtol=2e-14)
    assert (logs[0], logs[1], logs[1024]) == (0, 0, 10240)


def test_the_rough_logarithm_is_never_too_low():
    shares = np.concatenate([np.geomspace(1e-18, 1, 3000), np.linspace(0.25, 1, 3000)])
    excess = np.array([*map(log2_or_more, shares)]) - np.log2(shares)
    assert excess.min() > -1e-14
    assert excess.max() < 1e-3
