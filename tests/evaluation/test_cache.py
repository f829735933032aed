"""The cache keeps within its limit, and large results do not push out small ones."""

import numpy as np

from diagwidgets.evaluation.cache import Cache


def test_large_results_push_out_each_other_and_leave_the_small():
    cache = Cache(10_000_000)
    cache.get("tuned", lambda: 0.3)
    for key in range(10):
        cache.get(key, lambda: np.zeros(3_000_000, np.uint8))
    assert cache.get("tuned", lambda: "made again") == 0.3
    assert cache.get(9, lambda: "made again").nbytes == 3_000_000
    assert cache.get(0, lambda: "made again") == "made again"


def test_results_of_any_sizes_stay_within_the_limit():
    cache, sizes = Cache(10_000_000), np.random.default_rng(0).uniform(4, 7.1, 200)
    for key, size in enumerate(sizes):
        cache.get(key, lambda size=size: np.zeros(int(10**size), np.uint8))
    kept = [cache.get(key, lambda: np.zeros(0)) for key in reversed(range(200))]
    assert 1_000_000 < sum(result.nbytes for result in kept) <= 10_000_000
