"""Running chunks on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from ..formats.texts import Text
from .chunks import Recipe, Result, run_chunk
from .schedule import Done, Pending, WorkerLost, run_on

CORES_FOR_THREADS = 3  # what one process can keep busy
CHUNKS_WORTH_A_POOL = 12
WORKER_BYTES = 3 << 29
_CGROUP = Path("/sys/fs/cgroup")


def run_locally(
    recipe: Recipe, chunks: Iterable[list[Text]], workers: int | None = None
) -> Generator[Done, None, None]:
    """Each chunk with its results. By default only a large input on many cores gets a pool."""
    chunks = iter(chunks)
    if workers is None:
        workers = affordable_workers()
        wanted = CHUNKS_WORTH_A_POOL if workers > CORES_FOR_THREADS else 0
        ahead = [chunk for _, chunk in zip(range(wanted), chunks)]
        chunks = chain(iter(ahead), chunks)
        if len(ahead) < CHUNKS_WORTH_A_POOL:
            workers = 1
    if workers == 1:
        yield from ((chunk, run_chunk(recipe, chunk)) for chunk in chunks)
    else:
        with closing(_Pool(recipe, workers)) as pool:
            yield from run_on(pool, chunks)


def affordable_workers() -> int:
    """One for each core that there is memory for, within a container's limits."""
    limits = [os.cpu_count() or 1]
    with suppress(AttributeError):
        limits.append(len(os.sched_getaffinity(0)))
    with suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // WORKER_BYTES)
    with suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
        limits.append(quota // period)
    with suppress(OSError, ValueError):
        limits.append(int((_CGROUP / "memory.max").read_text()) // WORKER_BYTES)
    return max(min(limits), 1)


class _Pool:
    """Worker processes, which are started again when one dies."""

    def __init__(self, recipe: Recipe, size: int) -> None:
        self._recipe, self._size = recipe, size
        self._executor = self._start()

    def count(self) -> int:
        return self._size

    def submit(self, chunk: list[Text]) -> Pending:
        try:
            future = self._executor.submit(run_chunk, self._recipe, chunk)
        except BrokenProcessPool:
            self.close()
            self._executor = self._start()
            future = self._executor.submit(run_chunk, self._recipe, chunk)

        def wait() -> list[Result]:
            try:
                return future.result()
            except BrokenProcessPool as error:
                raise WorkerLost from error

        return wait

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._size, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """End quietly on Ctrl-C, and when the parent is killed, which a pool's workers outlive."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
