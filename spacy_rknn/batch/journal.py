"""The results so far, kept beside the output so that a killed run can go on.

The first line holds the settings. Each later line holds a checksum, a digest of the id and text
that were read, and the result. A line that a kill or a power cut tore fails its checksum; it and
all after it are done again.
"""

import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from ..errors import RknnError
from ..formats.texts import Text
from .chunks import Result

_MAGIC = b"spacy-rknn journal 1\t"


class Journal:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file = path, file
        self._start = file.tell()

    def replay(self, texts: Iterator[Text]) -> Iterator[Result]:
        """The kept results, each checked against the text that it takes from `texts`."""
        end = self._start
        for digest, result in self._entries():
            text = next(texts, None)
            if text is None or _digest(text) != digest:
                change = "it ends sooner" if text is None else f"see {text.place}"
                raise RknnError(
                    f"Cannot resume: the input has changed ({change}). Restore it, or delete "
                    f"{self.path} to start again."
                )
            end = self._file.tell()
            yield result
        self._file.seek(end)
        self._file.truncate()

    def add(self, chunk: Sequence[Text], results: Sequence[Result]) -> None:
        for text, (line, failed) in zip(chunk, results, strict=True):
            entry = b"%s\t%d\t%s\n" % (_digest(text), failed, line.encode(errors="replace"))
            self._file.write(b"%s\t%s" % (_checksum(entry), entry))
        self._file.flush()

    def results(self) -> Iterator[Result]:
        return (result for _, result in self._entries())

    def _entries(self) -> Iterator[tuple[bytes, Result]]:
        self._file.seek(self._start)
        for line in self._file:
            checksum, _, entry = line.partition(b"\t")
            if not entry or checksum != _checksum(entry):
                return
            digest, failed, payload = entry[:-1].split(b"\t", 2)
            yield digest, Result(payload.decode(), failed == b"1")


@contextmanager
def open_journal(output: Path, settings: dict[str, Any], resume: bool) -> Iterator[Journal]:
    """The journal of `output`. It is deleted when the block succeeds, or if it holds no work."""
    output = output.resolve()
    path = output.with_name(f"{output.name}.journal")
    path.parent.mkdir(parents=True, exist_ok=True)
    with _locked(path):
        if not _check_earlier_run(path, settings, resume):
            path.write_bytes(_MAGIC + json.dumps(settings).encode() + b"\n")
        empty, finished = 0, False
        try:
            with path.open("r+b") as file:
                empty = len(file.readline())
                yield Journal(path, file)
                finished = True
        finally:
            if finished or path.stat().st_size == empty:
                path.unlink()


def _check_earlier_run(path: Path, settings: dict[str, Any], resume: bool) -> bool:
    """Whether there is work to go on from."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        header, has_work = file.readline(), bool(file.read(1))
    if not _MAGIC.startswith(header[: len(_MAGIC)]):
        raise RknnError(f"{path} is in the way of this run's journal. Move it, or change --output.")
    if not has_work:
        return False
    if not resume:
        raise RknnError(
            f"{path} holds an unfinished run. Add --resume to go on, or delete it to start again."
        )
    try:
        earlier = json.loads(header[len(_MAGIC) :])
    except ValueError as error:
        raise RknnError(f"{path} is damaged. Delete it to start again.") from error
    if changed := [name for name in settings if earlier.get(name) != settings[name]]:
        raise RknnError(
            f"Cannot resume: the unfinished run had another {' and '.join(changed)}. Restore "
            f"that, or delete {path} to start again."
        )
    return True


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = FileLock(f"{path}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise RknnError(f"Another run is writing {path}. Wait, or change --output.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def _digest(text: Text) -> bytes:
    return hashlib.sha256(json.dumps([text.id, text.text]).encode()).hexdigest()[:32].encode()


def _checksum(entry: bytes) -> bytes:
    return b"%08x" % zlib.crc32(entry)
