"""Handing chunks to workers and taking their results in order, whatever becomes of a worker."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Protocol

from ..errors import RknnError
from ..formats.texts import Text
from .chunks import Result, failure

CHUNKS_PER_WORKER = 3

Pending = Callable[[], list[Result]]
Done = tuple[list[Text], list[Result]]


class WorkerLost(Exception):
    """A worker died while a chunk was waiting or running."""


class Workers(Protocol):
    def count(self) -> int: ...

    def submit(self, chunk: list[Text]) -> Pending:
        """Start on a chunk. Calling the result waits for it, and may raise `WorkerLost`."""


def run_on(workers: Workers, chunks: Iterable[list[Text]]) -> Iterator[Done]:
    """Each chunk with its results, in order. Only a few chunks a worker are ever held."""
    queue: deque[tuple[list[Text], Pending]] = deque()
    for chunk in chunks:
        queue.append((chunk, workers.submit(chunk)))
        while len(queue) >= CHUNKS_PER_WORKER * max(workers.count(), 1):
            yield from _take(workers, queue)
    while queue:
        yield from _take(workers, queue)


def _take(workers: Workers, queue: deque[tuple[list[Text], Pending]]) -> Iterator[Done]:
    """The oldest chunk. After a loss, all of them, so that no new work confuses the blame."""
    lost = False
    while queue:
        chunk, pending = queue.popleft()
        try:
            results = pending()
        except WorkerLost:
            lost, results = True, [_run_alone(workers, text) for text in chunk]
        yield chunk, results
        if not lost:
            return


def _run_alone(workers: Workers, text: Text) -> Result:
    """A text is blamed only if it twice kills a worker that had loaded the pipeline."""
    for _ in range(2):
        try:
            workers.submit([])()
        except WorkerLost:
            raise RknnError(
                "The workers die as they load the pipeline. Use fewer, or give them more memory."
            ) from None
        with suppress(WorkerLost):
            return workers.submit([text])()[0]
    remedy = "Split it, or give each worker more memory."
    return failure(text, f"this text kills the worker that reads it. {remedy}")
