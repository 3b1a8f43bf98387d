"""Sharing the reading of large results among the machine's cores."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from itertools import chain, islice
from typing import Any, TypeVar

from arena.errors import HostError

T = TypeVar("T")
R = TypeVar("R")

_DONE_HERE = 2
"""Most results are so small that they need no other process."""
_MOST_JOBS = 8
"""One process can feed no more."""
_function: Callable[[Any], Any]


def in_order(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    """Like `map`, errors and all, with only a few items in memory. Several `jobs` need a guarded `__main__`."""
    waiting, jobs = iter(items), min(jobs, _MOST_JOBS)
    yield from map(function, islice(waiting, _DONE_HERE if jobs > 1 else None))
    if not (following := list(islice(waiting, 1))):
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(jobs, initializer=_set_up, initargs=(function,)) as pool:
        results: deque[Future[R]] = deque()
        try:
            for result in _then_any_error(pool.submit(_call, item) for item in chain(following, waiting)):
                results.append(result)
                if len(results) > 2 * jobs:
                    yield results.popleft().result()
            yield from (result.result() for result in results)
        except BrokenExecutor:
            raise HostError("a worker process was ended, perhaps for want of memory") from None


def _then_any_error(results: Iterator[Future[R]]) -> Iterator[Future[R]]:
    """An item that cannot be read fails in its turn, after those before it."""
    try:
        yield from results
    except Exception as error:
        failed = Future[R]()
        failed.set_exception(error)
        yield failed


def _set_up(function: Callable[[Any], Any]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _call(item: object) -> Any:
    return _function(item)
