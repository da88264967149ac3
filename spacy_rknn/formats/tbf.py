"""TAC KBP's TBF: event nuggets and their coreference, apart from the source texts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from ..annotations.records import EventMention, Offsets
from ..errors import RknnError
from .offsets import Claim, locate
from .record import Record
from .report import Report
from .sources import find_beside, find_files, plain_name, read_lines, read_text

SUFFIXES = (".tbf",)
_TEXT_ENDINGS = (".txt", ".xml", ".cmp.txt", ".mpdf.xml", ".sgm", "")
_TABLE_ENDINGS = (".tab", ".txt.tab")
_CHARACTERS = re.compile(r"\d{1,12},\d{1,12}(;\d{1,12},\d{1,12})*")

Rows = list[tuple[str, list[str]]]


def read(path: Path, report: Report, texts: Path | str | None = None) -> Iterator[Record]:
    """`texts` is the folder of source texts and token tables; by default, the file's own."""
    folder = Path(texts) if texts else path.parent
    index = cache(lambda: {plain_name(file): file for file in find_files(folder, ("",))})

    def find(id: str, endings: Sequence[str]) -> Path | None:
        names = [Path(id + ending).name for ending in endings]
        beside = (find_beside(folder / name, name) for name in names)
        return next(filter(None, chain(beside, (index().get(name) for name in names))), None)

    for where, id, rows in _documents(path):
        if (source := find(id, _TEXT_ENDINGS)) is None:
            raise RknnError(
                f"{where}: TBF holds no text, and there is no {id}.txt or {id}.xml under {folder}. "
                "Give the folder of source texts as --texts."
            )
        spans = (cells[3] for _, cells in rows if len(cells) > 3)
        table = None if all(map(_CHARACTERS.fullmatch, spans)) else find(id, _TABLE_ENDINGS)
        yield _record(Record(where, read_text(source), id), rows, table, report)


def _documents(path: Path) -> Iterator[tuple[str, str, Rows]]:
    current: tuple[str, str, Rows] | None = None
    for where, line in read_lines(path):
        words = line.split()
        if not words:
            continue
        if words[0] == "#BeginOfDocument" and len(words) == 2:
            if current:
                break
            current = (where, words[1], [])
        elif words[0] == "#EndOfDocument" and current:
            yield current
            current = None
        elif current and not line.startswith("#"):
            current[2].append((where, [cell.strip() for cell in line.strip().split("\t")]))
        elif words[0].endswith("OfDocument") or not line.startswith("#"):
            raise RknnError(f"{where}: expected #BeginOfDocument and an id. Check the format.")
    if current:
        raise RknnError(f"{current[0]}: this document has no #EndOfDocument. Add it.")


def _record(record: Record, rows: Rows, table: Path | None, report: Report) -> Record:
    tokens = _tokens(table) if table else {}
    claims: dict[str, Claim] = {}
    labels = []
    for where, cells in rows:
        if len(cells) < (3 if cells[0].startswith("@") else 6):
            raise RknnError(
                f"{where}: expected a mention (system, document, id, span, text, type) or a "
                "relation (@type, id, mentions), separated by tabs. Correct the line."
            )
        if not cells[0].startswith("@"):
            if cells[2] in claims:
                raise RknnError(f"{where}: the id {cells[2]} is used twice. Change one.")
            pieces = _pieces(cells[3], tokens, where)
            claims[cells[2]] = Claim(f"{where}, column 4", pieces, cells[4])
            labels.append(cells[5])
    spans = dict(zip(claims, locate(record.text, list(claims.values()), report)))
    clusters = []
    clustered: set[Offsets] = set()  # a trigger of two types is listed twice
    for where, cells in rows:
        if cells[0].lower() == "@coreference":
            ids = [id.strip() for id in cells[2].split(",")]
            for id in ids:
                if id not in spans:
                    raise RknnError(f"{where}: no mention has the id {id}. Correct the id.")
            members = {spans[id] for id in ids}
            report.note(
                "triggers kept in the first of two clusters", where, len(members & clustered)
            )
            clusters.append(sorted(members - clustered))
            clustered |= members
        elif cells[0].startswith("@"):
            report.skip("event relations", "not coreference", where)
    record.event_mentions = [EventMention(*s, label) for s, label in zip(spans.values(), labels)]
    record.event_clusters = clusters
    return record


def _pieces(span: str, tokens: Mapping[str, Offsets], where: str) -> tuple[Offsets, ...]:
    if _CHARACTERS.fullmatch(span):
        return tuple((int(a), int(b)) for a, b in (part.split(",") for part in span.split(";")))
    for id in span.split(","):
        if id not in tokens:
            raise RknnError(
                f"{where}: '{id}' is neither start,end offsets nor a token in the document's .tab "
                "file. Correct it, or put that file with the texts."
            )
    return tuple(tokens[id] for id in span.split(","))


def _tokens(table: Path) -> dict[str, Offsets]:
    """Releases differ on whether a token's end is inclusive, so its length decides."""
    rows = (line.split("\t") for _, line in read_lines(table))
    return {
        row[0]: (int(row[2]), int(row[2]) + len(row[1]))
        for row in rows
        if len(row) > 2 and re.fullmatch(r"\d{1,12}", row[2].strip())
    }
