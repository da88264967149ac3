"""Reading a CSV of facts."""

import io
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...errors import RknnError
from ...formats.record import MAX_CHARACTERS
from ...formats.report import Report
from ...formats.rows import read_rows
from ...formats.sources import read_text

ALIAS_SEPARATOR = "|"


class Row(NamedTuple):
    """One fact. The first three columns are required, and an absent one is empty."""

    head: str
    relation: str
    tail: str
    head_aliases: str = ""
    tail_aliases: str = ""
    head_type: str = ""
    tail_type: str = ""
    head_id: str = ""
    tail_id: str = ""


def read_facts(path: Path, report: Report) -> Iterator[Row]:
    """The table's facts. A row that lacks a head, a relation or a tail is reported and skipped."""
    spellings: dict[tuple[bool, str], str] = {}  # a label keeps the letter case of its first use
    unused: dict[str, None] = {}
    for place, cells in _read_cells(path):
        if isinstance(cells, RknnError):
            raise cells
        values = dict.fromkeys(Row._fields, "")
        for title, cell in cells.items():
            if (column := _column(title)) in values:
                values[column] = " ".join(cell.split())
            elif title:
                unused[title] = None
        for column in ("relation", "head_type", "tail_type"):
            key = column == "relation", values[column].casefold()
            values[column] = spellings.setdefault(key, values[column])
        row = Row(**values)
        if all(row[:3]):
            report.kept["facts"] += 1
            yield row
        else:
            report.skip("facts", "no head, relation or tail", place)
    for title in unused:
        report.note(f"columns other than {', '.join(Row._fields)}, which are not used", title)


def _read_cells(path: Path) -> Iterator[tuple[str, dict[str, str] | RknnError]]:
    lines = io.StringIO(read_text(path), newline="")
    try:
        yield from read_rows(lines, str(path), Row._fields[:3], MAX_CHARACTERS)
    except RknnError as error:
        raise RknnError(
            f"{path} needs a header row that names the columns head, relation and tail, once each."
        ) from error


@lru_cache(maxsize=256)
def _column(title: str) -> str:
    """ "Head aliases", "head-alias" and "headAliases" are all `head_aliases`."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())
    return "_".join("aliases" if word == "alias" else word for word in words)
