"""ECB+ in CAT XML: event mentions and their clusters within each document."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element

from ..annotations.records import Coverage, EventMention, Offsets
from ..errors import RknnError
from .record import Record, cover, join_sentences, trim
from .report import Report
from .sources import read_text, stem
from .xmltree import attribute, place, read_xml

SUFFIXES = (".xml",)
SENTENCES_FILE = "ECBplus_coreference_sentences.csv"

T = TypeVar("T")


def read(path: Path, report: Report, sentences: Path | str | None = None) -> Iterator[Record]:
    """`sentences` is the CSV of validated sentences; by default, the one beside or above `path`."""
    root = read_xml(path, "Document")
    name = root.get("doc_name", "").removesuffix(".xml") or stem(path)
    rows: dict[str, list[Element]] = defaultdict(list)
    for token in root.iterfind("token"):
        rows[attribute(token, "sentence")].append(token)
    joined = join_sentences([[token.text or "" for token in row] for row in rows.values()])
    record = joined.record(str(path), name)
    ids = [attribute(token, "t_id") for row in rows.values() for token in row]
    words = dict(zip(ids, record.words or ()))

    table = Path(sentences) if sentences else _find_table(path)
    validated = _validated(table, read_text(table)).get(name, set())
    regions = tuple(cover(row) for n, row in zip(rows, joined.rows) if n in validated)
    coverage = Coverage(regions=regions)
    record.coverage = {"event_mentions": coverage, "event_clusters": coverage}
    report.note("documents with no validated sentence", not regions)

    mentions = _mentions(root, record.text, words, coverage, report)
    record.event_mentions = sorted({m for m in mentions.values() if m})
    record.event_clusters = _clusters(root, mentions)
    yield record


def _find_table(path: Path) -> Path:
    for folder in path.resolve().parents:
        for name in (SENTENCES_FILE, f"{SENTENCES_FILE}.gz"):
            if (folder / name).is_file():
                return folder / name
    raise RknnError(
        f"{path}: there is no {SENTENCES_FILE} beside or above it, to say which sentences are "
        "validated. Put it there, or give its path as --sentences."
    )


@lru_cache(maxsize=1)
def _validated(path: Path, text: str) -> dict[str, set[str]]:
    """Each document's validated sentence numbers."""
    table = defaultdict(set)
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        row = [cell.strip() for cell in next(csv.reader([re.sub("[;\t]", ",", line)]), [])]
        if len(row) >= 3 and row[0].isdecimal() and row[1] and row[2].isdecimal():
            table[f"{int(row[0])}_{row[1].lower()}"].add(str(int(row[2])))
        elif table and any(row):
            raise RknnError(f"{path}, line {number}: expected a topic, a file and a sentence.")
    if not table:
        raise RknnError(f"{path} has no rows of Topic, File and Sentence Number. Check the file.")
    return table


def _mentions(
    root: Element, text: str, words: Mapping[str, Offsets], coverage: Coverage, report: Report
) -> dict[str, EventMention | None]:
    """Every markable by id; None for those that are not event mentions to keep."""
    mentions: dict[str, EventMention | None] = {}
    seen: dict[Offsets, EventMention] = {}
    for markable in root.iterfind("Markables/*"):
        mentions[attribute(markable, "m_id")] = None
        anchors = [_follow(words, anchor, "t_id") for anchor in markable.iterfind("token_anchor")]
        if not anchors or not markable.tag.startswith(("ACTION", "NEG_ACTION")):
            continue
        span = trim(text, *cover(anchors))
        if span[0] == span[1]:
            report.skip("event mentions", "only white space", place(markable))
        elif not coverage.covers(*span):
            report.skip("event mentions", "outside the validated sentences", place(markable))
        else:
            report.skip("event mentions", "repeated", place(markable), span in seen)
            mention = seen.setdefault(span, EventMention(*span, markable.tag))
            mentions[attribute(markable, "m_id")] = mention
    return mentions


def _clusters(root: Element, mentions: Mapping[str, EventMention | None]) -> list[list[Offsets]]:
    clusters: dict[str, set[Offsets]] = defaultdict(set)
    for relation in root.iterfind("Relations/*"):
        if relation.tag in ("INTRA_DOC_COREF", "CROSS_DOC_COREF"):
            sources = [_follow(mentions, source, "m_id") for source in relation.iterfind("source")]
            event = relation.get("note") if relation.tag == "CROSS_DOC_COREF" else None
            clusters[event or str(id(relation))].update(m[:2] for m in sources if m)
    return sorted(sorted(cluster) for cluster in clusters.values() if len(cluster) > 1)


def _follow(targets: Mapping[str, T], element: Element, name: str) -> T:
    key = attribute(element, name)
    if key not in targets:
        raise RknnError(f"{place(element)}: {name} {key} is not in the document. Correct the id.")
    return targets[key]
