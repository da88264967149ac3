"""A table for spreadsheets: one row to a relation."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..files import replacing
from ..formats.json_record import Json
from .documents import named_documents, one_line

COLUMNS = (
    *("document", "head", "relation", "tail", "score", "directed"),
    *("head_type", "tail_type", "head_kb_id", "tail_kb_id", "evidence"),
)
# Apostrophes before a formula count too, so that taking one off restores any cell.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)'*\s*[=+\-@]")


def write(records: Iterable[Json], path: Path) -> None:
    """Excel reads UTF-8 only after a byte order mark."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for document, record in named_documents(records):
            writer.writerows(map(_as_text, row) for row in _rows(document, record))


def _rows(document: str, record: Json) -> Iterator[list[str]]:
    for relation in record["relations"] or ():
        head, tail = (record["entities"][relation[end]] for end in ("head", "tail"))
        yield [
            document,
            head["text"],
            relation["label"],
            tail["text"],
            f"{relation['score']:.4f}",
            str(relation["directed"]).lower(),
            head["label"],
            tail["label"],
            head["kb_id"] or "",
            tail["kb_id"] or "",
            " ".join(one_line(sentence["text"]) for sentence in relation["evidence"]),
        ]


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell
