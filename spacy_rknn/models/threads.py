"""Spreading work over the cores, one item to a thread.

That is faster than several threads on each small product, and it makes every result the same to
the last bit, however many threads there are.
"""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeVar

import torch

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8  # each holds its own activations, and all share Python's lock
_AHEAD = 4  # items started for each thread before the oldest result is awaited
_IMPORTING_PROCESS = os.getpid()


class _Role(threading.local):
    pooled = False  # this is one of a pool's threads
    alone = False  # this thread has PyTorch held to one thread


class _Loan:
    """PyTorch's number of threads, which is lowered while any call is at work and then put back.

    A thread that first uses PyTorch meanwhile inherits the lowered number, so calls share one
    record of the true one.
    """

    def __init__(self) -> None:
        self._lock, self._borrowers, self._count = threading.Lock(), 0, 1

    @contextmanager
    def __call__(self) -> Iterator[int]:
        with self._lock:
            current = torch.get_num_threads()
            self._count = self._count if self._borrowers else current
            self._borrowers += 1
        try:
            yield self._count
        finally:
            with self._lock:
                torch.set_num_threads(1 if _role.alone else self._count)
                self._borrowers -= 1


_role, _borrow_threads = _Role(), _Loan()


def limit_threads_in_workers() -> bool:
    """Whether this is a worker process, which gets one thread.

    A forked process hangs if it uses the thread pool that its parent started. Spawned workers do
    not hang, but would fight each other for the cores.
    """
    in_worker = os.getpid() != _IMPORTING_PROCESS or multiprocessing.parent_process() is not None
    if in_worker and torch.get_num_threads() != 1:
        torch.set_num_threads(1)
    return in_worker


def spread(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on as many threads as PyTorch may use. `work` runs without gradients.

    `items` is read on the calling thread, a little ahead of the results. `work` may call `spread`
    again, which gets the threads if there was only one item.
    """
    work = torch.no_grad()(work)
    if _role.pooled or limit_threads_in_workers():
        yield from map(work, items)
        return
    items = iter(items)
    first = list(islice(items, 2))
    if _role.alone and len(first) < 2:
        yield from map(work, first)
        return
    with _borrow_threads() as count:
        if count > 1 and len(first) > 1:
            yield from _in_pool(work, chain(first, items), min(count, MOST_THREADS))
        else:
            yield from (_alone(work, item) for item in chain(first, items))


def _alone(work: Callable[[T], R], item: T) -> R:
    torch.set_num_threads(1)
    before, _role.alone = _role.alone, True
    try:
        return work(item)
    finally:
        _role.alone = before


def _in_pool(work: Callable[[T], R], items: Iterator[T], count: int) -> Iterator[R]:
    pool = ThreadPoolExecutor(count, "spacy-rknn", _join_pool)
    started: deque[Future[R]] = deque()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) >= _AHEAD * count:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _join_pool() -> None:
    _role.pooled = True
    torch.get_num_threads()  # or PyTorch's own first use would undo the next line
    torch.set_num_threads(1)
