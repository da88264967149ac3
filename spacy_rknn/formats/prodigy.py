"""Prodigy's tasks, as `db-out` writes them for `rel.manual` and the span recipes."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from ..annotations.records import Offsets
from ..errors import RknnError
from .offsets import Claim
from .record import Record
from .report import Report
from .schema import Schema, item_at, parse
from .sources import read_json
from .standoff import Link, Mark, annotate, skip_document

SUFFIXES = (".jsonl", ".json")
_REFUSALS = {"reject": "rejected", "ignore": "ignored"}


class _Answered(Schema):
    answer: Literal["accept", "reject", "ignore"] = "accept"


class _Span(_Answered):
    """Or a token."""

    start: int
    end: int
    text: str | None = None
    label: str | None = None
    kb_id: str | None = None
    token_start: int | None = None
    token_end: int | None = None  # inclusive


class _Relation(_Answered):
    label: str | None = None
    head: int | None = None
    child: int | None = None
    head_span: _Span | None = None
    child_span: _Span | None = None


class _Task(_Answered):
    text: str
    id: str | None = None
    meta: dict[str, Any] | None = None
    tokens: list[_Span] = []
    spans: list[_Span] | None = None
    relations: list[_Relation] | None = None


def read(path: Path, report: Report, offsets: str | None = None) -> Iterator[Record]:
    for where, data in read_json(path):
        task = parse(_Task, data, where, "Prodigy's JSONL")
        id = task.id or (task.meta or {}).get("id", data.get("_input_hash"))
        record = Record(where, task.text, None if id is None else str(id))
        if task.answer in _REFUSALS:
            counts = len(task.spans or ()), len(task.relations or ())
            skip_document(report, f"task {_REFUSALS[task.answer]}", where, *counts)
        elif task.spans is None and task.relations is None:
            yield record
        else:
            marks, links = _standoff(task, where, report)
            yield annotate(record, marks, links, report, offsets)


def _standoff(task: _Task, where: str, report: Report) -> tuple[list[Mark], list[Link] | None]:
    marks: list[Mark] = []
    keys: dict[tuple[Offsets, str | None], str] = {}
    by_token: dict[int | None, _Span] = {}

    def add(span: _Span, at: str) -> None:
        key, place = str(len(marks)), (span.start, span.end)
        claim = Claim(at, (place,), span.text or _quote(span, task.tokens))
        marks.append(Mark(claim, span.label, key, kb_id=span.kb_id or ""))
        keys.setdefault((place, span.label), key)
        keys.setdefault((place, None), key)

    def end(span: _Span | None, token: int | None, at: str) -> str:
        """A relation may join tokens that no span labels."""
        if span is None and token is None:
            raise RknnError(f"{at}: this end of the relation is missing. Add it.")
        span = span or by_token.get(token) or item_at(task.tokens, token or 0, at, "token")
        if ((span.start, span.end), None) not in keys:
            add(span, at)
        return keys.get(((span.start, span.end), span.label)) or keys[(span.start, span.end), None]

    for i, span in enumerate(task.spans or ()):
        if span.answer in _REFUSALS:
            report.skip("mentions", _REFUSALS[span.answer], where)
        else:
            add(span, f"{where}, field spans[{i}]")
            by_token |= {span.token_start: span, span.token_end: span}
    if task.relations is None:
        return marks, None
    links = []
    for i, relation in enumerate(task.relations):
        at = f"{where}, field relations[{i}]"
        if relation.answer in _REFUSALS:
            report.skip("relations", _REFUSALS[relation.answer], where)
        else:
            head = end(relation.head_span, relation.head, f"{at}.head_span")
            tail = end(relation.child_span, relation.child, f"{at}.child_span")
            links.append(Link(at, head, tail, relation.label))
    return marks, links


def _quote(span: _Span, tokens: Sequence[_Span]) -> str | None:
    if span.token_start is None or span.token_end is None:
        return None
    return " ".join(token.text or "" for token in tokens[span.token_start : span.token_end + 1])
