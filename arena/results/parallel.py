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
"""This many items are done before any process is started. Most results have no more, and so need no other process."""
_MOST_JOBS = 8
"""The one process that reads the items cannot keep more workers than this busy."""
_function: Callable[[Any], Any]


def in_order(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    """Yield what `map` would, errors included, using up to `jobs` processes and holding only a few items in memory.

    With more than one job, the program's main module must be guarded by `if __name__ == "__main__"`.
    """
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
    """Yield the futures, and then any error in making one as a failed future, so that errors too come in order."""
    try:
        yield from results
    except Exception as error:
        failed = Future[R]()
        failed.set_exception(error)
        yield failed


def _set_up(function: Callable[[Any], Any]) -> None:
    """Prepare a worker process, which leaves Ctrl-C to its parent and ends when the parent does."""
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
