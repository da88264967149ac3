"""Running named jobs in one-thread processes. Each writes NAME.json, and runs only once."""

import os
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import srsly
import typer

from spacy_rknn.files import replacing

Result = dict[str, Any]


def choose(names: Iterable[str], wanted: str) -> list[str]:
    """Those in the comma-separated `wanted`, or all if it is empty."""
    known = list(names)
    chosen = list(dict.fromkeys(wanted.split(","))) if wanted else known
    if unknown := [name for name in chosen if name not in known]:
        raise typer.BadParameter(f"No row is called {unknown[0]!r}. Choose from {','.join(known)}.")
    return chosen


def run_jobs(job: Callable[[str], Result], names: list[str], output: Path, jobs: int) -> None:
    """A job that fails does not stop the others."""
    output.mkdir(parents=True, exist_ok=True)
    done = read_results(output, names)
    if done:
        print("Already done:", ", ".join(done))
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    failed = []
    with ProcessPoolExecutor(jobs, max_tasks_per_child=1) as pool:
        started = {pool.submit(_run, job, n, output): n for n in names if n not in done}
        for future in as_completed(started):
            if error := future.exception():
                traceback.print_exception(error)
                failed.append(started[future])
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


def read_results(folder: Path, names: Iterable[str]) -> dict[str, Result]:
    """Those that exist, in the order of `names`."""
    paths = {name: folder / f"{name}.json" for name in names}
    return {name: srsly.read_json(path) for name, path in paths.items() if path.exists()}


def numbers(scores: dict[str, Any]) -> dict[str, float]:
    """The scores that were measured, without the tables by label."""
    return {key: float(value) for key, value in scores.items() if isinstance(value, int | float)}


def _run(job: Callable[[str], Result], name: str, output: Path) -> None:
    result = job(name)
    with replacing(output / f"{name}.json") as scratch:
        srsly.write_json(scratch, result)
    print("Finished", name, flush=True)
