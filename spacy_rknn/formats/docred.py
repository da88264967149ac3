"""DocRED's JSON, which Re-DocRED and many other corpora share."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import AliasChoices, Field, RootModel

from ..annotations.records import Coverage, EntityRecord, Fact, Mention, make_entity
from ..annotations.wikidata import PROPERTY_NAMES
from .record import Joined, Record, cover, join_sentences, trim
from .report import Report
from .schema import Schema, item_at, items_in, parse
from .sources import find_beside, read_json, stem

SUFFIXES = (".json", ".jsonl")
_INCOMPLETE_FILES = ("train_annotated", "train_distant")
_METADATA_FILES = ("rel_info", "rel2id", "ner2id")


class _Mention(Schema):
    sent_id: int
    pos: tuple[int, int]
    type: str


class _Label(Schema):
    h: int = Field(validation_alias=AliasChoices("h", "head"))
    t: int = Field(validation_alias=AliasChoices("t", "tail"))
    r: str = Field(min_length=1)
    evidence: list[int] | None = None


class _Document(Schema):
    title: str | None = None
    sents: list[list[str]]
    vertexSet: list[list[_Mention]]
    labels: list[_Label] | None = None


def read(path: Path, report: Report) -> Iterator[Record]:
    if stem(path) in _METADATA_FILES:
        return
    names = PROPERTY_NAMES | _own_names(path)
    for where, data in read_json(path):
        document = parse(_Document, data, where, "DocRED")
        joined = join_sentences(document.sents)
        record = joined.record(where, document.title)
        record.entities = [
            _entity(mentions, joined, f"{where}, field vertexSet[{i}]")
            for i, mentions in enumerate(document.vertexSet)
        ]
        if document.labels is not None:
            record.facts = [
                _fact(label, names, document, joined, f"{where}, field labels[{i}]")
                for i, label in enumerate(document.labels)
            ]
            record.coverage["relations"] = Coverage(stem(path) not in _INCOMPLETE_FILES)
        yield record


def _own_names(path: Path) -> dict[str, str]:
    file = find_beside(path, "rel_info.json")
    return {
        code: name
        for where, table in (read_json(file) if file else ())
        for code, name in parse(RootModel[dict[str, str]], table, where, "DocRED").root.items()
    }


def _entity(given: list[_Mention], joined: Joined, where: str) -> EntityRecord:
    mentions = []
    for i, mention in enumerate(given):
        row = item_at(joined.rows, mention.sent_id, f"{where}[{i}].sent_id", "sentence")
        words = items_in(row, *mention.pos, f"{where}[{i}].pos")
        mentions.append(Mention(*cover(words), mention.type))
    return make_entity(joined.text, mentions) if mentions else EntityRecord((), "", "")


def _fact(
    label: _Label, names: Mapping[str, str], document: _Document, joined: Joined, where: str
) -> Fact:
    item_at(document.vertexSet, label.h, f"{where}.h", "entity")
    item_at(document.vertexSet, label.t, f"{where}.t", "entity")
    rows = [item_at(joined.rows, i, f"{where}.evidence", "sentence") for i in label.evidence or ()]
    sentences = [trim(joined.text, *cover(row)) for row in rows if row]
    evidence = tuple((start, end) for start, end in sentences if start < end)
    return Fact(label.h, label.t, names.get(label.r, label.r), evidence=evidence)
