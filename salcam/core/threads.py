"""Overlapping the steps of a loop on threads, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import repeat, takewhile
from typing import Any

_END: Any = object()


def cores() -> int:
    """How many cores this process may use."""
    return os.process_cpu_count() or 1


def in_order[Item, Answer](
    work: Callable[[Item], Answer], items: Iterable[Item], depth: int, threads: int = 1
) -> Generator[Answer]:
    """``map(work, items)``, done on threads up to ``depth`` items ahead of the reader.

    A fault, in the work or in the items, is raised in its turn, after the answers before it.
    Closing the generator stops and joins the threads.
    """
    pending: deque[Future[Answer]] = deque()
    pool = ThreadPoolExecutor(threads, "replay")
    try:
        source = iter(items)
        while True:
            try:
                pending.append(pool.submit(work, next(source)))
            except StopIteration:
                break
            except Exception as fault:
                pending.append(Future())
                pending[-1].set_exception(fault)
                break
            if len(pending) > depth:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead[Item](items: Iterable[Item], depth: int) -> Generator[Item]:
    """The same items, made on a thread up to ``depth`` ahead of the reader."""
    source = iter(items)
    with closing(in_order(lambda _: next(source, _END), repeat(None), depth)) as made:
        yield from takewhile(lambda item: item is not _END, made)
