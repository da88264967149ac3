"""CoNLL-U with coreference in `Entity=` brackets, as in GUM and CorefUD."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..annotations.records import (
    Coverage,
    EventMention,
    Mention,
    Offsets,
    PronounLink,
    make_entity,
)
from ..errors import RknnError
from .record import Record, cover
from .report import Report
from .treebank import Treebank, Word, read_treebanks

SUFFIXES = (".conllu",)
_EVENT_PRONOUNS = ("it", "this", "that")
_BRACKET = re.compile(r"(\(?)([^()]+)(\)?)")
_PART = re.compile(r"(.+)\[(\d+)/(\d+)\]")


class _Phrase(NamedTuple):
    """A bracketed mention."""

    extent: Offsets
    head: Offsets
    type: str
    eventive: bool
    pronoun: str | None  # its lower-case form, if it is one pronoun alone


def read(path: Path, report: Report) -> Iterator[Record]:
    for document in read_treebanks(path):
        record = document.record()
        if document.entity_fields is not None or document.brackets:
            _annotate(record, _clusters(document, report), report)
        yield record


def _clusters(document: Treebank, report: Report) -> list[list[_Phrase]]:
    clusters = defaultdict(list)
    for id, type, places, where in _mentions(document):
        if places:
            clusters[id].append(_phrase(document.words, places, type))
        else:
            report.skip("mentions", "an empty node, with no text", where)
    return sorted(sorted(cluster, key=lambda p: p.extent) for cluster in clusters.values())


def _mentions(document: Treebank) -> Iterator[tuple[str, str, list[int], str]]:
    """Each mention's cluster, type, words and place in the file."""
    names = document.entity_fields or ["eid", "etype"]
    opened: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    parts: dict[str, tuple[list[int], str]] = {}
    for value, where, words in document.brackets:
        brackets = _BRACKET.findall(value)
        if "".join(map("".join, brackets)) != value or not all(b[0] or b[2] for b in brackets):
            raise RknnError(f"{where}: cannot read the brackets in Entity={value}. Correct them.")
        for opens, inside, closes in brackets:
            fields = dict(zip(names, inside.split("-")))
            key = fields.get("eid") or fields.get("GRP") or inside.split("-")[0]
            if opens:
                type = fields.get("etype") or fields.get("entity", "")
                opened[key].append((words.start, type, where))
            if not closes:
                continue
            if not opened[key]:
                raise RknnError(
                    f"{where}: mention {key} closes, but was never opened. Balance the brackets."
                )
            start, type, start_where = opened[key].pop()
            places = list(range(start, words.stop))
            if part := _PART.fullmatch(key):
                key = part[1]
                parts.setdefault(key, ([], start_where))[0].extend(places)
                if part[2] != part[3]:
                    continue
                places = sorted(parts.pop(key)[0])
            yield key, type, places, start_where
    unclosed = [(key, item[-1]) for key, stack in opened.items() for item in stack]
    for key, where in [*unclosed, *((key, where) for key, (_, where) in parts.items())]:
        raise RknnError(f"{where}: mention {key} opens, but never closes. Balance the brackets.")


def _phrase(words: Sequence[Word], places: list[int], type: str) -> _Phrase:
    inside = set(places)
    content = [i for i in places if words[i].syntax.pos != "PUNCT"]
    tops = (i for i in content if words[i].syntax.head == i or words[i].syntax.head not in inside)
    head = next(tops, (content or places)[0])
    word = words[head]
    copular = any(words[i].syntax.head == head and words[i].syntax.dep == "cop" for i in places)
    eventive = type == "event" or word.syntax.pos in ("VERB", "AUX") or copular
    form = word.form.lower()
    alone = len(places) == 1 and (word.syntax.pos == "PRON" or form in _EVENT_PRONOUNS)
    extent = cover(words[i].offsets for i in places)
    return _Phrase(extent, word.offsets, type, eventive, form if alone else None)


def _annotate(record: Record, clusters: list[list[_Phrase]], report: Report) -> None:
    events = [cluster for cluster in clusters if any(p.eventive for p in cluster)]
    record.entities = [
        make_entity(record.text, [Mention(*p.extent, p.type) for p in cluster])
        for cluster in clusters
        if not any(p.eventive for p in cluster)
    ]
    mentions: dict[Offsets, EventMention] = {}
    for p in sorted((p for c in events for p in c), key=lambda p: p.extent[1] - p.extent[0]):
        reason = "same head as a shorter mention"
        report.skip("event mentions", reason, record.where, p.head in mentions)
        label = "pronoun" if p.pronoun else p.type
        mentions.setdefault(p.head, EventMention(*p.head, label, p.extent))
    record.event_mentions = sorted(mentions.values())
    record.event_clusters = [[p.head for p in cluster] for cluster in events]
    record.event_pronouns = sorted(link for cluster in events for link in _links(cluster))
    record.coverage = dict.fromkeys(["event_mentions", "event_clusters"], Coverage(complete=False))


def _links(cluster: list[_Phrase]) -> Iterator[PronounLink]:
    nearest = None
    for phrase in cluster:
        if not phrase.pronoun:
            nearest = phrase
        elif nearest and phrase.pronoun in _EVENT_PRONOUNS:
            yield PronounLink(phrase.head, nearest.head, nearest.extent)
