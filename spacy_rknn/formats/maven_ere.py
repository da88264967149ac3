"""MAVEN-ERE's JSONL: event triggers and their coreference."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..annotations.records import EventMention, Offsets
from ..errors import RknnError
from .record import Joined, Record, cover, join_sentences
from .report import Report
from .schema import Schema, item_at, items_in, parse
from .sources import read_json

SUFFIXES = (".jsonl", ".json")


class _Trigger(Schema):
    sent_id: int
    offset: tuple[int, int]
    trigger_word: str | None = None
    type: str = ""


class _Event(Schema):
    type: str = ""
    mention: list[_Trigger]


class _Document(Schema):
    id: str | None = None
    tokens: list[list[str]]
    sentences: list[str] = []
    events: list[_Event] | None = None
    event_mentions: list[_Trigger] | None = None  # the test file hides the clusters
    temporal_relations: dict[str, list[object]] = {}
    causal_relations: dict[str, list[object]] = {}
    subevent_relations: list[object] = []


def read(path: Path, report: Report) -> Iterator[Record]:
    for where, data in read_json(path):
        document = parse(_Document, data, where, "MAVEN-ERE")
        joined = _join(document)
        record = joined.record(where, document.id)
        if document.events is not None:
            events = [
                [
                    _mention(t, event.type, document, joined, f"{where}, field events[{i}]")
                    for t in event.mention
                ]
                for i, event in enumerate(document.events)
            ]
            record.event_mentions = [mention for event in events for mention in event]
            record.event_clusters = [[mention[:2] for mention in event] for event in events]
        elif document.event_mentions is not None:
            record.event_mentions = [
                _mention(t, t.type, document, joined, f"{where}, field event_mentions[{i}]")
                for i, t in enumerate(document.event_mentions)
            ]
        others = [*document.temporal_relations.values(), *document.causal_relations.values()]
        count = sum(map(len, [*others, document.subevent_relations]))
        report.skip("event relations", "not coreference", where, count)
        yield record


def _mention(
    trigger: _Trigger, label: str, document: _Document, joined: Joined, where: str
) -> EventMention:
    row = item_at(joined.rows, trigger.sent_id, where, "sentence")
    span = cover(items_in(row, *trigger.offset, where))
    found = " ".join(document.tokens[trigger.sent_id][slice(*trigger.offset)])
    if trigger.trigger_word and _letters(trigger.trigger_word) != _letters(found):
        raise RknnError(
            f"{where}: the offset {list(trigger.offset)} holds {found!r}, not "
            f"{trigger.trigger_word!r}. Correct it."
        )
    return EventMention(*span, label)


def _letters(text: str) -> str:
    return "".join(text.lower().split())


def _join(document: _Document) -> Joined:
    """The sentences as written where the tokens, which are mostly lower-cased, spell them."""
    texts, rows = [], []
    start = 0
    for i, tokens in enumerate(document.tokens):
        text = "".join(document.sentences[i : i + 1])
        if (row := _align(tokens, text)) is None:
            text, (row,) = join_sentences([tokens])
        texts.append(text)
        rows.append([(start + a, start + b) for a, b in row])
        start += len(text) + 1
    return Joined(" ".join(texts), rows)


def _align(tokens: Sequence[str], text: str) -> list[Offsets] | None:
    row, end = [], 0
    for token in tokens:
        start = end
        while text[start : start + 1].isspace():
            start += 1
        for form in (token, '"') if token in ("``", "''") else (token,):
            if text[start : (end := start + len(form))].lower() == form.lower():
                row.append((start, end))
                break
        else:
            return None
    return None if text[end:].strip() else row
