"""ECB+ in CAT XML: event mentions and their clusters within each document."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element

from ..annotations.records import Coverage, EventMention, Offsets
from ..errors import RknnError
from .record import Record, cover, join_sentences
from .report import Report
from .rows import read_table
from .sources import find_above, stem
from .xmltree import attribute, place, read_xml

SUFFIXES = (".xml",)
SENTENCES_FILE = "ECBplus_coreference_sentences.csv"
_COLUMNS = ("topic", "file", "sentence number")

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

    table = Path(sentences) if sentences else find_above(path, SENTENCES_FILE)
    if table is None or not table.is_file():
        raise RknnError(
            f"{path}: cannot find {sentences or SENTENCES_FILE}, which says what sentences are "
            "validated. Put it beside or above the input, or give its path as --sentences."
        )
    status = table.stat()
    validated = _validated(table, (status.st_mtime_ns, status.st_size)).get(name.lower(), set())
    regions = tuple(cover(row) for n, row in zip(rows, joined.rows) if n in validated)
    coverage = Coverage(regions=regions)
    record.coverage = {"event_mentions": coverage, "event_clusters": coverage}
    report.note("documents with no validated sentence", str(path), not regions)

    mentions = _mentions(root, words, coverage, report)
    record.event_mentions = list(filter(None, mentions.values()))
    record.event_clusters = _clusters(root, mentions)
    yield record


@lru_cache(maxsize=1)
def _validated(path: Path, version: object) -> dict[str, set[str]]:
    """Each document's validated sentence numbers."""
    table = defaultdict(set)
    for where, row in read_table(path, _COLUMNS):
        cells = {title.casefold(): cell.strip().lower() for title, cell in row.items()}
        topic, file, sentence = (cells.get(name, "") for name in _COLUMNS)
        if not re.fullmatch(r"\d+,\w+,\d+", f"{topic},{file},{sentence}", re.ASCII):
            raise RknnError(f"{where}: expected a row such as 1,10ecbplus,3. Correct it.")
        table[f"{topic}_{file}"].add(sentence)
    if not table:
        raise RknnError(
            f"{path} has no rows under a header of Topic, File and Sentence Number. Check the file."
        )
    return table


def _mentions(
    root: Element, words: Mapping[str, Offsets], coverage: Coverage, report: Report
) -> dict[str, EventMention | None]:
    """Every markable by id; None for those that are not event mentions to keep."""
    mentions: dict[str, EventMention | None] = {}
    for markable in root.iterfind("Markables/*"):
        mentions[attribute(markable, "m_id")] = None
        anchors = [_follow(words, anchor, "t_id") for anchor in markable.iterfind("token_anchor")]
        if not anchors or not markable.tag.startswith(("ACTION", "NEG_ACTION")):
            continue
        if coverage.covers(*cover(anchors)):
            mentions[attribute(markable, "m_id")] = EventMention(*cover(anchors), markable.tag)
        else:
            report.skip("event mentions", "outside the validated sentences", place(markable))
    return mentions


def _clusters(root: Element, mentions: Mapping[str, EventMention | None]) -> list[list[Offsets]]:
    clusters: dict[str, set[Offsets]] = defaultdict(set)
    for relation in root.iterfind("Relations/*"):
        if relation.tag in ("INTRA_DOC_COREF", "CROSS_DOC_COREF"):
            sources = [_follow(mentions, source, "m_id") for source in relation.iterfind("source")]
            event = relation.get("note") if relation.tag == "CROSS_DOC_COREF" else None
            clusters[event or str(id(relation))].update(m[:2] for m in sources if m)
    return [sorted(cluster) for cluster in clusters.values()]


def _follow(targets: Mapping[str, T], element: Element, name: str) -> T:
    key = attribute(element, name)
    if key not in targets:
        raise RknnError(f"{place(element)}: {name} {key} is not in the document. Correct the id.")
    return targets[key]
