"""Running chunks on a Dask cluster, which itself moves a lost worker's chunks to the others."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from typing import Any

from ..errors import RknnError
from ..formats.texts import Text
from .chunks import Recipe, Result, run_chunk
from .schedule import Done, Pending, WorkerLost, run_on


def run_on_cluster(
    recipe: Recipe, chunks: Iterable[list[Text]], address: str, notify: Callable[[str], None]
) -> Generator[Done, None, None]:
    try:
        import distributed
    except ImportError as error:
        raise RknnError("--scheduler needs Dask. Run: pip install 'spacy-rknn[dask]'") from error
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RknnError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check that it is running, and "
            "give the address that it printed, such as tcp://HOST:8786."
        ) from error
    with client:
        try:
            cluster = _Cluster(client, recipe, distributed.KilledWorker)
            if not (threads := client.nthreads()):
                notify(f"Waiting for a worker to join {address}.")
            elif max(threads.values()) > 1:
                notify("A worker uses one core. Start them with --nworkers CORES --nthreads 1.")
            yield from run_on(cluster, chunks)
        except RknnError:
            raise
        except Exception as error:
            gone = client.status != "running" or isinstance(error, CancelledError | OSError)
            remedy = "Start it again." if gone else "Install the same packages on every machine."
            raise RknnError(
                f"The cluster at {address} failed ({type(error).__name__}: {error}). {remedy}"
            ) from error


class _Cluster:
    def __init__(self, client: Any, recipe: Recipe, killed: type[Exception]) -> None:
        self._client, self._recipe, self._killed = client, recipe, killed

    def count(self) -> int:
        return len(self._client.nthreads())

    def submit(self, chunk: list[Text]) -> Pending:
        future = self._client.submit(_Task(self._recipe, chunk), pure=False)

        def wait() -> list[Result]:
            try:
                return future.result()
            except self._killed as error:
                raise WorkerLost from error

        return wait


class _Task:
    """Hides the texts from Dask, which searches a task's arguments for keys and other tasks."""

    __name__ = "extract"

    def __init__(self, recipe: Recipe, chunk: list[Text]) -> None:
        self._recipe, self._chunk = recipe, chunk

    def __call__(self) -> list[Result]:
        return run_chunk(self._recipe, self._chunk)
