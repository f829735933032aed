"""A cache of results, bounded in bytes."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from operator import itemgetter
from typing import Any, TypeVar

from cachetools import LRUCache

R = TypeVar("R")
_SMALL = 1_000_000  # bytes


class Cache:
    """Drops the least recently used results first. Safe to share between threads.

    Small results have a shelf of their own. They are often the dearest, such as the tuned panel,
    and would otherwise be pushed out by the large matrices that were made on the way to them.
    """

    def __init__(self, limit: int) -> None:
        self.limit, share = limit, min(limit // 8, 25 * _SMALL)
        self.shelves: list[Any] = [  # each holds (result, bytes)
            LRUCache(size, getsizeof=itemgetter(1)) for size in (share, limit - share)
        ]
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.limit,)

    def get(self, key: Hashable, compute: Callable[[], R]) -> R:
        """The remembered result, or a new one. Work that fails leaves nothing behind."""
        small, large = self.shelves
        with self._lock:
            entry = small.get(key) or large.get(key)
        if entry is None:
            result = compute()
            entry = result, _size(result)
            shelf = small if entry[1] <= min(_SMALL, small.maxsize) else large
            with self._lock:
                if entry[1] <= shelf.maxsize:
                    shelf[key] = entry
        return entry[0]  # type: ignore[no-any-return]


def _size(value: Any) -> int:
    """About how many bytes a result keeps alive, apart from the data that all results share."""
    if value is None or isinstance(value, int | float | str):
        return 50
    if hasattr(value, "indptr"):
        return int(12 * value.nnz)
    if hasattr(value, "memory_usage"):
        return int(8 * value.size) + 100
    if hasattr(value, "nbytes"):
        return int(value.nbytes) + 100
    if isinstance(value, tuple | list):
        return 50 + (sum(map(_size, value)) if len(value) < 100 else len(value) * _size(value[0]))
    if isinstance(value, dict):
        return _size(list(value.values()))
    if is_dataclass(value) and not hasattr(value, "cache"):
        return _size([v for k, v in vars(value).items() if k not in ("data", "table", "model")])
    return 50
