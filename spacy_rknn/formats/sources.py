"""Finding a corpus's files and reading them as bytes, text or JSON, within limits."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import RknnError

MAX_BYTES = 1 << 30
MAX_DEPTH = 100
_NOT_DATA = ("readme", "license", "licence")
SAVE_AS_UTF8 = 'Save it as UTF-8 (in Excel, as "CSV UTF-8").'
_OFFICE = 'Save a sheet as "CSV UTF-8" and a document as plain text'
_SIGNATURES: dict[bytes | tuple[bytes, ...], str] = {
    b"PK\x03\x04": f"an Office file or a zip archive. {_OFFICE}; unzip an archive.",
    b"\xd0\xcf\x11\xe0": f"an Office file. {_OFFICE}.",
    b"%PDF-": "a PDF. Save its text as plain text, in UTF-8.",
    b"\x1f\x8b": "gzipped. Unzip it, or end its name in .gz.",
    (b"\xff\xfe", b"\xfe\xff"): f"UTF-16, not UTF-8. {SAVE_AS_UTF8}",
}
_SPACE = re.compile(r"\s*")


def find_files(path: Path, suffixes: Sequence[str]) -> list[Path]:
    """The file itself, or the folder's files with these endings, less hidden ones and READMEs."""
    if not path.exists():
        raise RknnError(f"{path} does not exist. Check the path.")
    if not path.is_dir():
        return [path]
    if not (files := search_folder(path, suffixes)):
        raise RknnError(
            f"{path} holds no file that ends in {' or '.join(suffixes)}. Check the folder and the "
            "format, or give the file itself."
        )
    return files


def search_folder(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if plain_name(file).lower().endswith(tuple(suffixes))
        and file.is_file()
        and stem(file).lower() not in _NOT_DATA
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


def find_beside(path: Path, name: str) -> Path | None:
    """The file `name` in the folder that holds `path`, perhaps gzipped or ending in capitals."""
    base, ending = os.path.splitext(name)
    names = (name, base + ending.upper())
    candidates = (path.parent / f"{each}{zipped}" for each in names for zipped in ("", ".gz"))
    return next((file for file in candidates if file.is_file()), None)


def find_above(path: Path, name: str) -> Path | None:
    """The nearest file `name` beside or above `path`."""
    path = path.resolve()
    return next(filter(None, (find_beside(place, name) for place in [path, *path.parents])), None)


def plain_name(path: Path) -> str:
    """The file's name without `.gz`."""
    return path.stem if path.suffix.lower() == ".gz" else path.name


def stem(path: Path) -> str:
    return Path(plain_name(path)).stem


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """The file, unzipped if its name ends in `.gz`."""
    try:
        with (open if plain_name(path) == path.name else gzip.open)(path, "rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RknnError(f"{path} is not an intact gzip file. Fetch or zip it again.") from error


def read_bytes(path: Path) -> bytes:
    too_large = RknnError(f"{path} holds more than the limit of {MAX_BYTES:,} bytes. Split it.")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    with open_bytes(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise too_large
    return data


def refuse_known_binary(start: bytes, name: Path | str) -> None:
    """Say what a file is, if its first bytes show that it is not UTF-8 text."""
    for signature, what in _SIGNATURES.items():
        if start.startswith(signature):
            raise RknnError(f"{name}: this is {what}")


def read_text(path: Path) -> str:
    """The file's text, with its line endings as they are."""
    data = read_bytes(path)
    refuse_known_binary(data, path)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RknnError(f"{path}, line {line}: this is not UTF-8. {SAVE_AS_UTF8}") from error


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line's place and text. Unlike `str.splitlines`, only CR and LF end a line."""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", read_text(path)), 1):
        yield f"{path}, line {number}", line


def read_json(path: Path) -> Iterator[tuple[str, Any]]:
    """The place and value of each record of a JSON array, a single object, or JSON Lines."""
    text = read_text(path)
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = decoder.raw_decode(text, start)
            _check_depth(value)
        except json.JSONDecodeError as error:
            raise RknnError(
                f"{path}, line {error.lineno}, column {error.colno}: this is not JSON "
                f"({error.msg}). Check the format, or export the file again."
            ) from error
        except (RecursionError, ValueError) as error:
            raise RknnError(
                f"{path}, line {line}: the JSON is nested more than {MAX_DEPTH} deep, or has "
                "too long a number. Check that it is the right file."
            ) from error
        if isinstance(value, list):
            yield from ((f"{path}, record {n}", item) for n, item in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value


def _check_depth(value: Any) -> None:
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        items = (i for inner in level for i in (inner.values() if type(inner) is dict else inner))
        if not (level := [item for item in items if type(item) in (list, dict)]):
            return
    raise RecursionError
