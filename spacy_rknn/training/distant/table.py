"""Reading a CSV of facts."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...formats.report import Report
from ...formats.rows import read_table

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
    for place, cells in read_table(path, Row._fields[:3]):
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


@lru_cache(maxsize=256)
def _column(title: str) -> str:
    """ "Head aliases", "head-alias" and "headAliases" are all `head_aliases`."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())
    return "_".join("aliases" if word == "alias" else word for word in words)
