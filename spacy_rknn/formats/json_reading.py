"""Checking a JSON record against its own text, and making a Doc of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import store
from ..annotations.records import (
    Coverage,
    EntityRecord,
    EventMention,
    Fact,
    Mention,
    Offsets,
    PronounLink,
    make_entity,
)
from ..errors import RknnError
from . import json_schema as schema
from .build import build_doc
from .json_record import VERSION, layers_by_field
from .record import Record
from .schema import item_at, parse

S = TypeVar("S")
T = TypeVar("T")


def read_record(data: Any, where: str) -> Record:
    """A JSON record, checked, in the form that the corpus readers give."""
    return _Reader(_parse(data, where), where).record()


def restore_doc(data: Any, nlp: Language, extension: str = "relations") -> Doc:
    named = isinstance(data, dict) and data.get("id") is not None
    where = f"The record {data['id']!r}" if named else "The record"
    given = _parse(data, where)
    reader = _Reader(given, where)
    doc = build_doc(reader.record(), nlp)
    if given.id is not None:
        doc.user_data["id"] = given.id
    values = {field: layer.read(doc) for field, layer in layers_by_field().items()}
    if "entity_clusters" in given.model_fields_set:
        values["entities"] = reader.each(given.entity_clusters, "entity_clusters", reader.entity)
    store.ENTITIES.clear(doc)
    store.RELATIONS.clear(doc)
    notes = {str(field): note for field, note in given.annotation.items()}
    for field, layer in layers_by_field(extension).items():
        if values[field] is not None:
            note = notes.get(field, schema.Annotation())
            coverage = reader.coverage(note, field)
            layer.write(doc, values[field], predicted=note.predicted, coverage=coverage)
    return doc


def _parse(data: Any, where: str) -> schema.Document:
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise RknnError(
            f"{where} is in format {version}, and this release reads up to format {VERSION}. "
            "Upgrade spacy-rknn."
        )
    return parse(schema.Document, data, where, "a record from `to_json` or `spacy-rknn extract`")


@dataclass
class _Reader:
    given: schema.Document
    where: str

    def record(self) -> Record:
        given, layers = self.given, layers_by_field()
        entities = self.each(given.entities, "entities", self.entity)
        for i, entity in enumerate(given.entities or ()):
            if entity.i not in (None, i):
                raise self.fault(
                    f"entities[{i}].i",
                    f"{entity.i} is not its place in the list. Number the entities from 0, and "
                    "the relations' ends to match.",
                )
        return Record(
            self.where,
            given.text,
            None if given.id is None else str(given.id),
            sentences=self.each(given.sentences, "sentences", self.range),
            entities=entities,
            facts=self.each(
                given.relations, "relations", lambda r, field: self.fact(r, field, entities or ())
            ),
            event_mentions=self.each(given.event_mentions, "event_mentions", self.event_mention),
            event_clusters=self.each(given.event_clusters, "event_clusters", self.spans),
            event_pronouns=self.each(given.event_pronouns, "event_pronouns", self.pronoun),
            coverage={layers[f].name: self.coverage(n, f) for f, n in given.annotation.items()},
        )

    def each(
        self, items: Sequence[S] | None, field: str, read: Callable[[S, str], T]
    ) -> tuple[T, ...] | None:
        if items is None:
            return None
        return tuple(read(item, f"{field}[{i}]") for i, item in enumerate(items))

    def fault(self, field: str, message: str) -> RknnError:
        return RknnError(f"{self.where}, field {field}: {message}")

    def range(self, offsets: Offsets, field: str) -> Offsets:
        start, end = offsets
        if not start <= end <= len(self.given.text):
            raise self.fault(
                field,
                f"{start} to {end} is not a range within the text's {len(self.given.text)} "
                "characters. Count from 0, with the end exclusive.",
            )
        return offsets

    def span(self, span: schema.Span, field: str) -> Offsets:
        start, end = self.range((span.start, span.end), field)
        found = self.given.text[start:end]
        if not found or span.text not in (None, found):
            raise self.fault(
                field,
                f"characters {start} to {end} hold {found[:80]!r}"
                + (f", not {span.text[:80]!r}" if span.text else "")
                + ". Correct the offsets, or restore the text as it was.",
            )
        return start, end

    def spans(self, spans: Sequence[schema.Span], field: str) -> tuple[Offsets, ...]:
        return self.each(spans, field, self.span) or ()

    def entity(self, given: schema.Entity, field: str) -> EntityRecord:
        places = self.spans(given.mentions, f"{field}.mentions")
        labels = [(given.label or "") if m.label is None else m.label for m in given.mentions]
        mentions = (Mention(*place, label) for place, label in zip(places, labels))
        entity = make_entity(self.given.text, mentions, given.kb_id)
        return entity._replace(
            text=entity.text if given.text is None else given.text,
            label=entity.label if given.label is None else given.label,
        )

    def fact(self, given: schema.Relation, field: str, entities: Sequence[EntityRecord]) -> Fact:
        ends = {"head": (given.head, given.head_text), "tail": (given.tail, given.tail_text)}
        for end, (i, name) in ends.items():
            entity = item_at(entities, i, f"{self.where}, field {field}.{end}", "entity")
            if name not in (None, entity.text):
                raise self.fault(
                    f"{field}.{end}",
                    f"entity {i} is {entity.text!r}, but {end}_text says {name!r}. "
                    "Correct one of them.",
                )
        evidence = self.spans(given.evidence, f"{field}.evidence")
        return Fact(given.head, given.tail, given.label, given.directed, given.score, evidence)

    def event_mention(self, given: schema.EventMention, field: str) -> EventMention:
        extent = self.span(given.extent, f"{field}.extent") if given.extent else None
        return EventMention(*self.span(given, field), given.label, extent)

    def pronoun(self, given: schema.EventPronoun, field: str) -> PronounLink:
        return PronounLink(
            self.span(given.pronoun, f"{field}.pronoun"),
            self.span(given.antecedent, f"{field}.antecedent"),
            self.span(given.clause, f"{field}.clause"),
            given.score,
        )

    def coverage(self, note: schema.Annotation, field: str) -> Coverage:
        regions = self.each(note.regions, f"annotation.{field}.regions", self.range)
        return Coverage(note.complete, regions)
