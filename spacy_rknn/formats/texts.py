"""Streaming plain texts, with their ids, from files, folders and standard input."""

import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..errors import RknnError
from .record import MAX_CHARACTERS
from .rows import read_rows
from .sources import (
    SAVE_AS_UTF8,
    find_files,
    open_bytes,
    plain_name,
    read_json,
    refuse_known_binary,
    search_folder,
)

STDIN = Path("-")
TEXT_FORMATS = ("text", "lines", "jsonl", "json", "csv", "tsv")
SUFFIXES = {
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
}
_UNREAD = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods", ".html", ".htm")
_LINE_PER_TEXT = 20  # room for a text's JSON escapes and for the record's other fields
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_UNDECODED = re.compile("[\ud800-\udfff]")


class Text(NamedTuple):
    """`place` names the file and line for messages. A record with no id takes it as its id."""

    id: str | int
    text: str
    place: str


def list_inputs(inputs: Iterable[str | Path]) -> list[Path]:
    """The files that `read_texts` reads, in order."""
    paths = map(Path, inputs)
    return [f for p in paths for f in ([p] if p == STDIN else find_files(p, tuple(SUFFIXES)))]


def unread_documents(inputs: Iterable[Path]) -> list[Path]:
    """The files in these folders that hold text in a form that `read_texts` passes over."""
    folders = (path for path in inputs if path != STDIN and path.is_dir())
    return [file for folder in folders for file in search_folder(folder, _UNREAD)]


def read_texts(
    inputs: Iterable[str | Path],
    *,
    text_field: str = "text",
    id_field: str = "id",
    on_error: Callable[[RknnError], None] | None = None,
    format: str | None = None,
    max_length: int = MAX_CHARACTERS,
) -> Iterator[Text]:
    """Each text of some files and folders, in order; `-` is standard input.

    on_error: receives each bad record or file, and the rest go on. By default the error is raised.
    format: one of `TEXT_FORMATS`. By default the suffix decides; without a known one, the input is
        JSON Lines if it starts as a JSON object, and otherwise one text.
    """
    if format not in (None, *TEXT_FORMATS):
        raise RknnError(f"The input format is one of {', '.join(TEXT_FORMATS)}, not '{format}'.")
    reader = _Reader(text_field, id_field, max_length)
    for path in list_inputs(inputs):
        for item in reader.read(path, format):
            if isinstance(item, Text):
                yield item
            elif on_error is None:
                raise item
            else:
                on_error(item)


@dataclass(frozen=True)
class _Reader:
    text_field: str
    id_field: str
    max_length: int

    def read(self, path: Path, format: str | None) -> Iterator[Text | RknnError]:
        name = "standard input" if path == STDIN else os.fsencode(path).decode(errors="replace")
        format = format or SUFFIXES.get(Path(plain_name(path)).suffix.lower())
        place = None
        try:
            with _opened(path, name) as file:
                for place, record in self._records(file, path, name, format):
                    try:
                        yield record if isinstance(record, RknnError) else self._text(place, record)
                    except RknnError as error:
                        yield error
        except (RknnError, OSError) as error:
            cause = f"{name}: {error.strerror}." if isinstance(error, OSError) else error
            yield RknnError(f"{cause} Nothing after {place} was read." if place else str(cause))

    def _records(
        self, file: TextIO, path: Path, name: str, format: str | None
    ) -> Iterator[tuple[str, Any]]:
        """Each record's place, and its fields or its error."""
        start = ""
        while format in (None, "jsonl") and not start.strip() and len(start) <= self.max_length:
            if not (piece := file.readline(80)):
                break
            start += piece
        format = format or ("jsonl" if _JSON_OBJECT.match(start) else "text")
        if format == "json" or (path.is_file() and start.strip() == "[" and format == "jsonl"):
            if not path.is_file():
                raise RknnError(f"{name}: give JSON as a file, or stream JSON Lines.")
            yield from read_json(path)
        elif format == "text":
            text = start + file.read(self.max_length + 1)
            yield name, {self.text_field: text, self.id_field: name}
        elif format in ("csv", "tsv"):
            required = [self.text_field] + [self.id_field] * (self.id_field != "id")
            remedy = "Name your columns with --text-field and --id-field, or add a header row."
            yield from read_rows(self._lines(file), name, required, self._longest_line, remedy)
        else:
            for number, line in enumerate(self._lines(file, start), 1):
                place = f"{name}, line {number}"
                if isinstance(line, RknnError):
                    yield place, RknnError(f"{place}: {line}")
                elif line.strip() and format == "lines":
                    yield place, {self.text_field: line.rstrip("\r\n"), self.id_field: place}
                elif line.strip():
                    yield place, _parse(line, place)

    @property
    def _longest_line(self) -> int:
        return _LINE_PER_TEXT * max(self.max_length, MAX_CHARACTERS)

    def _lines(self, file: TextIO, start: str = "") -> Iterator[str | RknnError]:
        """The lines of `start` and then the file. One past the limit is never held whole."""
        longest = self._longest_line
        pieces = iter(partial(file.readline, longest), "")
        if not start.endswith("\n"):
            start += next(pieces, "")
        for line in chain(io.StringIO(start, newline=""), pieces):
            if len(line) < longest:
                yield line
                continue
            while line and line[-1] not in "\r\n":
                line = next(pieces, "")
            yield RknnError(f"the line is past the limit of {longest:,} characters. Split it.")

    def _text(self, place: str, record: Any) -> Text:
        if not isinstance(record, dict):
            raise RknnError(f'{place}: expected an object such as {{"{self.text_field}": "..."}}.')
        text, id = _field(record, self.text_field), _field(record, self.id_field)
        if not isinstance(text, str):
            raise RknnError(_no_field(place, record, self.text_field, "text"))
        if id in (None, "") and self.id_field == "id":
            id = place
        if type(id) not in (str, int, float) or id == "":
            raise RknnError(_no_field(place, record, self.id_field, "id"))
        if len(text) > self.max_length:
            named = "" if id == place else f" '{id}'"
            raise RknnError(
                f"{place}: the text{named} is past the limit of {self.max_length:,} characters. "
                "Split it, for example by chapter."
            )
        if _UNDECODED.search(text) or _UNDECODED.search(str(id)):
            raise RknnError(f"{place}: this is not UTF-8. {SAVE_AS_UTF8}")
        return Text(str(id) if type(id) is float else id, text, place)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[TextIO]:
    """Bytes that are not UTF-8 become surrogates, so that they spoil only their own record."""
    opening: Any = nullcontext(sys.stdin.buffer) if path == STDIN else open_bytes(path)
    with opening as source:
        start = source.peek(100)[:100]
        refuse_known_binary(start, name)
        if start.count(0) > 1:  # UTF-16, or not text at all
            raise RknnError(f"{name}: this is not UTF-8 text. Save its text as UTF-8.")
        file = io.TextIOWrapper(source, "utf-8-sig", "surrogateescape", newline="")
        try:
            yield file
        finally:
            file.detach()


def _parse(line: str, place: str) -> Any:
    try:
        return json.loads(line.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is nested too deeply, or has too long a number")
        return RknnError(f"{place}: this is not JSON ({cause}). Give one object on each line.")


def _field(record: dict[str, Any], name: str) -> Any:
    if name in record:
        return record[name]
    return next((v for k, v in record.items() if k.strip().casefold() == name.casefold()), None)


def _no_field(place: str, record: dict[str, Any], name: str, role: str) -> str:
    return (
        f"{place}: the field '{name}' is missing or holds no {role}; the record has "
        f"{', '.join(map(repr, list(record)[:10])) or 'no fields'}. Mend it, or set --{role}-field."
    )
