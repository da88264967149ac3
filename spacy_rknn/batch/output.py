"""Where the records go, and in which format."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from .. import export
from ..errors import RknnError
from ..files import is_stream, replacing
from ..formats.texts import STDIN
from .table import describe

FORMATS = (*export.FORMATS, "html", "table")
SUFFIXES = {**export.SUFFIXES, ".html": "html", ".htm": "html"}
_NEED_A_PATH = ("spacy", "neo4j")
_HOLD_EVENTS = ("jsonl", "spacy", "html", "table")


def choose_format(format: str | None, output: Path | None, only_events: bool = False) -> str:
    """The format that was named, or that suits the output. Raises if it cannot be written."""
    if output is not None and output.suffix.lower() == ".gz":
        raise RknnError(f"The output is not compressed. Name it {output.stem}, and gzip it after.")
    if format is None and output is None:
        format = "table" if sys.stdout.isatty() else "jsonl"
    elif format is None and output is not None:
        format = "jsonl" if is_stream(output) else SUFFIXES.get(output.suffix.lower())
    if format is None:
        raise RknnError(
            f"The name {output} does not show a format. End it in one of {', '.join(SUFFIXES)}, "
            "or add --format."
        )
    format = format.lower()
    if format not in FORMATS:
        raise RknnError(f"--format is one of {', '.join(FORMATS)}, not '{format}'.")
    if output is None and format in _NEED_A_PATH:
        raise RknnError(f"--format {format} needs --output.")
    if only_events and format not in _HOLD_EVENTS:
        raise RknnError(
            f"The {format} format holds no events. Choose one of {', '.join(_HOLD_EVENTS)}, or "
            "another --component."
        )
    if format in export.FORMATS:
        export.check_format(format, output)
    elif output is not None and output.is_dir():
        raise RknnError(f"--output {output} is a folder. Name a file.")
    return format


def protect_inputs(output: Path, inputs: Sequence[Path]) -> None:
    if is_stream(output) or not output.exists():
        return
    target, folder = output.stat(), output.resolve() if output.is_dir() else None
    for path in inputs:
        with suppress(OSError):
            source = os.fstat(sys.stdin.fileno()) if path == STDIN else path.stat()
            inside = path != STDIN and path.resolve().parent == folder
            if inside or os.path.samestat(source, target):
                raise RknnError(
                    f"--output {output} {'holds' if inside else 'is'} one of the inputs. Write "
                    "somewhere else, outside any folder that is being read."
                )


def write_output(lines: Iterable[str], output: Path | None, format: str) -> None:
    """Write records, given as lines of JSON, whole or not at all; to standard output for None."""
    records = map(json.loads, lines)
    if output is None and format == "jsonl":
        _stream(f"{line}\n".encode() for line in lines)
    elif output is None and format == "table":
        _stream(describe(record).encode(sys.stdout.encoding, "replace") for record in records)
    elif output is None:
        with tempfile.TemporaryDirectory() as folder:
            write_output(lines, path := Path(folder, "output"), format)
            with path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
    elif format == "table":
        with replacing(output) as scratch, scratch.open("w", encoding="utf-8") as text:
            text.writelines(map(describe, records))
    elif format == "html":
        from ..visualize import write_html

        write_html(records, output)
    else:
        export.write_records(records, output, format)


def _stream(pieces: Iterable[bytes]) -> None:
    for piece in pieces:
        sys.stdout.buffer.write(piece)
        sys.stdout.buffer.flush()
