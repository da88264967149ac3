"""Streaming the rows of a CSV or TSV file, as spreadsheets and scripts save it."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..errors import RknnError
from .record import MAX_CHARACTERS
from .sources import read_text

HEADER_WITHIN = 30
_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"
Row = dict[str, str]


def read_table(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, Row]]:
    """Each row's place and cells, in a file where one bad row is an error."""
    lines = io.StringIO(read_text(path), newline="")
    remedy = "Add a header row, or rename its columns."
    for place, row in read_rows(lines, str(path), columns, MAX_CHARACTERS, remedy):
        if isinstance(row, RknnError):
            raise row
        yield place, row


def read_rows(
    lines: Iterable[str | RknnError],
    name: str,
    columns: Sequence[str],
    longest: int,
    header_remedy: str,
) -> Iterator[tuple[str, Row | RknnError]]:
    """Each row's place, and its cells by column or its error. `longest` bounds a cell.

    The header is the first line that names all of `columns`, and it shows the separator.
    """
    csv.field_size_limit(max(csv.field_size_limit(), min(longest, 2**31 - 1)))
    source = _Lines(lines, name)
    header, separator = _find_header(source, name, columns, header_remedy)
    padded = f"{separator} " in source.taken[-1]
    reader = csv.reader(source, delimiter=separator, strict=True, skipinitialspace=padded)
    while True:
        source.taken.clear()
        place = f"{name}, line {source.number + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except RknnError as error:
            yield place, error
            continue
        except csv.Error as error:
            first = source.keep_first()
            if separator not in ("\t", _ONE_COLUMN):
                remedy = 'Put the cell in quotes, and write a quote inside it as "".'
                yield place, RknnError(f"{place}: the quoting is broken ({error}). {remedy}")
                continue
            cells = first.rstrip("\r\n").split(separator)  # such files are often not quoted
        if not "".join(cells).strip() or [cell.strip() for cell in cells] == header:
            continue
        if "".join(cells[len(header) :]).strip():
            problem = f"{len(cells)} cells under {len(header)} columns"
            remedy = f"Put a text that holds {separator!r} in quotes."
            yield place, RknnError(f"{place}: {problem}. {remedy}")
        else:
            yield place, dict(zip(header, cells))


class _Lines:
    """Counts lines, and takes back the ones that an unclosed quote swallowed."""

    def __init__(self, lines: Iterable[str | RknnError], name: str) -> None:
        self._lines, self._name = iter(lines), name
        self._returned: deque[str | RknnError] = deque()
        self.taken: list[str] = []
        self.number = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        self.number += 1
        if isinstance(line, RknnError):
            raise RknnError(f"{self._name}, line {self.number}: {line}")
        self.taken.append(line)
        return line

    def ahead(self) -> list[str]:
        """The next few lines, without taking them."""
        self._returned.extend(islice(self._lines, max(HEADER_WITHIN - len(self._returned), 0)))
        return [line for line in self._returned if isinstance(line, str)]

    def keep_first(self) -> str:
        first, *rest = self.taken
        self._returned.extendleft(reversed(rest))
        self.number -= len(rest)
        return first


def _find_header(
    lines: _Lines, name: str, columns: Sequence[str], remedy: str
) -> tuple[list[str], str]:
    wanted = {column.casefold() for column in columns}
    for line in islice(lines, HEADER_WITHIN):
        for separator in [s for s in _SEPARATORS if s in line] + [_ONE_COLUMN]:
            header = _cells(line, separator)
            found = [cell.casefold() for cell in header if cell.casefold() in wanted]
            if len(found) > len(set(found)):
                raise RknnError(
                    f"{name}, line {lines.number}: a column is named twice. Rename one."
                )
            if set(found) == wanted and not _is_title(header, lines, separator):
                return header, separator
    first = next((line.strip()[:100] for line in lines.taken if line.strip()), "")
    raise RknnError(
        f"{name}: found no header with the column{'s' * (len(columns) > 1)} "
        f"{', '.join(map(repr, columns))}; the file starts with {first!r}. {remedy}"
    )


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_title(cells: list[str], lines: _Lines, separator: str) -> bool:
    """Whether a row such as `Text;;` only stands above the header, which names more columns."""
    named = [cell.casefold() for cell in cells if cell]
    if len(named) > 1 or len(cells) == 1:
        return False
    rows = ([c.casefold() for c in _cells(line, separator) if c] for line in lines.ahead())
    below: list[str] = next(filter(None, rows), [])
    return len(below) > 1 and named[0] in below
