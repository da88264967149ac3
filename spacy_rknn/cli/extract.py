"""`spacy-rknn extract`: relations and events from plain texts."""

import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from enum import StrEnum
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

import typer

from ..batch.chunks import cut_chunks
from ..batch.cluster import run_on_cluster
from ..batch.journal import open_journal
from ..batch.local import run_locally
from ..batch.output import FORMATS, SUFFIXES, choose_format, protect_inputs, write_output
from ..batch.schedule import Done
from ..errors import RknnError
from ..files import is_stream
from ..formats.record import MAX_CHARACTERS
from ..formats.texts import STDIN, Text, list_inputs, read_texts
from .extractor import Extractor
from .options import IdField, InputFormat, TextField
from .progress import Progress, counted, tell, tell_unread

SOME_FAILED = 3


class Components(StrEnum):
    relations = "relations"
    events = "events"
    both = "both"


def extract(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INPUT...",
            help="Text, JSONL, CSV or TSV files, gzipped or not, or folders of them. '-', or no "
            "input, reads standard input.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help=f"One of {', '.join(FORMATS)}. By default the output's suffix decides; without "
            "an output, a terminal gets a table and anything else JSONL.",
        ),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from where a run to this output stopped.")
    ] = False,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="A trained pipeline's folder or package name."),
    ] = None,
    component: Annotated[
        Components | None, typer.Option(help="By default, all that the pipeline has.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The lowest score kept, from 0 to 1. By default, as tuned.")
    ] = None,
    text_field: TextField = "text",
    id_field: IdField = "id",
    input_format: InputFormat = None,
    max_length: Annotated[
        int, typer.Option(min=1, help="Refuse texts of more characters than this.")
    ] = MAX_CHARACTERS,
    workers: Annotated[
        int | None,
        typer.Option(min=1, help="Processes. By default, as the machine and the input warrant."),
    ] = None,
    gpu_id: Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")] = -1,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler, whose workers do the work.")
    ] = None,
) -> None:
    """Find the relations and events in texts.

    Bad records are reported and left out, and the exit status is then 3.
    """
    if not inputs and sys.stdin.isatty():
        raise RknnError('Name a file or a folder, or pipe a text: echo "..." | spacy-rknn extract')
    output = None if output == STDIN else output
    kept_at = None if output is None or is_stream(output) else output
    if resume and kept_at is None:
        raise RknnError("--resume needs --output, the file that the stopped run was to write.")
    if scheduler and workers:
        raise RknnError("The cluster sets its own number of workers. Leave --workers out.")
    format = choose_format(format, output, only_events=component is Components.events)
    _explain_missing(inputs or [], output)
    files = list_inputs(inputs or [STDIN])
    tell_unread(inputs or [])
    if output:
        protect_inputs(output, files)
    extractor = Extractor(model, component and component.value, threshold, max_length, gpu_id)
    run: Callable[[Iterable[list[Text]]], Generator[Done, None, None]]
    if scheduler:
        run = partial(run_on_cluster, extractor.pinned(), address=scheduler, notify=tell)
    else:
        run = partial(run_locally, extractor, workers=workers or (1 if gpu_id >= 0 else None))
    reading: dict[str, Any] = {"text_field": text_field, "id_field": id_field}
    read = partial(read_texts, files, format=input_format, max_length=max_length, **reading)

    with Progress(hidden=output is None and sys.stdout.isatty()) as progress:
        if all(path != STDIN and path.is_file() for path in files):
            progress.count_ahead(read(on_error=lambda error: None))
        texts = read(on_error=progress.skip)
        with closing(run(cut_chunks(texts))) as done:
            if kept_at is None:
                lines = (line for _, results in done for line in progress.note(results))
                write_output(progress.require_some(lines), output, format)
            else:
                settings = extractor.settings() | {
                    f"--{name.replace('_', '-')}": value for name, value in reading.items()
                }
                _write_resumably(texts, done, kept_at, format, settings, resume, progress)
    if output:
        tell(f"Wrote {counted(progress.written, 'document')} to {output}")
    if progress.skipped:
        tell(f"Skipped {counted(progress.skipped, 'bad record')}, as listed above.")
        raise typer.Exit(SOME_FAILED)


def _explain_missing(inputs: list[Path], output: Path | None) -> None:
    """Catch an output given without --output, and a text given in place of a path."""
    missing = [path for path in inputs if path != STDIN and not os.path.exists(path)]
    if len(missing) != 1 or missing[0] != inputs[-1]:
        return
    last = inputs[-1]
    if last.suffix.lower() in SUFFIXES and len(inputs) > 1 and output is None:
        raise RknnError(f"{last} does not exist. To write to it, put --output before it.")
    if " " in last.name and not last.suffix[1:].isalnum() and len(last.parts) == 1:
        raise RknnError(
            f"{shorten(str(last), 80)} does not exist. Check the path, or if it is the text, pipe "
            'it: echo "..." | spacy-rknn extract'
        )


def _write_resumably(
    texts: Iterator[Text],
    done: Iterator[Done],
    output: Path,
    format: str,
    settings: dict[str, Any],
    resume: bool,
    progress: Progress,
) -> None:
    """`done` works on what is left of `texts` once the journal has taken its share."""
    with open_journal(output, settings, resume) as journal:
        for result in journal.replay(texts):
            progress.note([result])
        if resume:
            tell(f"Resuming after {counted(progress.written, 'document')}.")
        for chunk, results in done:
            journal.add(chunk, results)
            progress.note(results)
        if progress.written or not progress.skipped:
            write_output((r.line for r in journal.results() if not r.failed), output, format)
            return
    raise progress.nothing_error()
