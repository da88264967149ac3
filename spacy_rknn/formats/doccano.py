"""doccano's JSONL exports of sequence labelling, with or without relations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field, model_validator

from .offsets import Claim
from .record import Record
from .report import Report
from .schema import Schema, parse
from .sources import read_json
from .standoff import Link, Mark, annotate

SUFFIXES = (".jsonl", ".json")
_SPAN_FIELDS = ("entities", "label", "labels")


class _Span(Schema):
    start_offset: int
    end_offset: int
    label: str
    id: str | None = None
    text: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_triple(cls, data: Any) -> Any:
        return dict(zip(cls.model_fields, data[:3])) if isinstance(data, list) else data


class _Relation(Schema):
    from_id: str
    to_id: str
    type: str | None = None


class _Example(Schema):
    id: str | None = None
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    entities: list[_Span] = Field(validation_alias=AliasChoices(*_SPAN_FIELDS))
    relations: list[_Relation] | None = None


def read(path: Path, report: Report, offsets: str | None = None) -> Iterator[Record]:
    for where, data in read_json(path):
        example = parse(_Example, data, where, "doccano's JSONL")
        field = next(name for name in _SPAN_FIELDS if name in data)
        marks = []
        for i, span in enumerate(example.entities):
            pieces = ((span.start_offset, span.end_offset),)
            claim = Claim(f"{where}, field {field}[{i}]", pieces, span.text)
            marks.append(Mark(claim, span.label, span.id))
        links = [
            Link(f"{where}, field relations[{i}]", relation.from_id, relation.to_id, relation.type)
            for i, relation in enumerate(example.relations or ())
        ]
        record = Record(where, example.text, example.id)
        yield annotate(record, marks, None if example.relations is None else links, report, offsets)
