"""What `extract` says on standard error while it works."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from ..batch.chunks import Result
from ..errors import RknnError
from ..formats.sources import plain_name
from ..formats.texts import Text, unread_documents


class Progress:
    """Counts documents and bad records, with a bar on long work in a terminal."""

    def __init__(self, hidden: bool) -> None:
        self.written = self.skipped = 0
        self._bar = tqdm(unit=" documents", disable=hidden or None, delay=1, leave=False)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *error: object) -> None:
        self._bar.close()

    def count_ahead(self, texts: Iterator[Text]) -> None:
        """Learn the total while the work goes on."""

        def count() -> None:
            with suppress(RknnError):
                self._bar.total = sum(1 for _ in texts)

        if not self._bar.disable:
            threading.Thread(target=count, daemon=True).start()

    def skip(self, error: RknnError | str) -> None:
        self.skipped += 1
        tell(f"Skipped {error}")

    def note(self, results: list[Result]) -> list[str]:
        """Report the failures, and return the other lines."""
        lines = [result.line for result in results if not result.failed]
        for result in results:
            if result.failed:
                self.skip(result.line)
        self.written += len(lines)
        self._bar.update(len(results))
        return lines

    def require_some(self, lines: Iterable[str]) -> Iterator[str]:
        yield from lines
        if self.skipped and not self.written:
            raise self.nothing_error()

    def nothing_error(self) -> RknnError:
        return RknnError("No text could be read, for the reasons above. Nothing was written.")


def tell(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def tell_unread(inputs: Iterable[Path]) -> None:
    if files := unread_documents(inputs):
        endings = ", ".join(sorted({Path(plain_name(file)).suffix.lower() for file in files}))
        tell(
            f"Note: left out {counted(len(files), 'file')} ending in {endings}, such as "
            f"{files[0]}. To have such a file read, save it as plain text or CSV."
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
