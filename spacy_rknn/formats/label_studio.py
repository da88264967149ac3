"""Label Studio's full JSON export."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field, StringConstraints

from ..errors import RknnError
from .offsets import Claim
from .record import Record
from .report import Report
from .schema import Schema, parse
from .sources import read_json
from .standoff import Link, Mark, annotate, skip_document

SUFFIXES = (".json", ".jsonl")
_FORMAT = "Label Studio's JSON export"
_MINIMAL_KEYS = {"annotation_id", "annotator", "lead_time", "label"}


class _Span(Schema):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []


class _Result(Schema):
    type: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    id: str | None = None
    to_name: str | None = None
    value: Any = None
    from_id: str = ""
    to_id: str = ""
    direction: Literal["right", "left", "bi"] = "right"
    labels: list[str] | None = None


class _Annotation(Schema):
    result: list[_Result]
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None

    def sizes(self) -> tuple[int, int]:
        """The numbers of mentions and of relations."""
        arrows = [result for result in self.result if result.type == "relation"]
        spans = sum(result.type == "labels" for result in self.result)
        return spans, sum(len(arrow.labels or ()) or 1 for arrow in arrows)


class _Task(Schema):
    id: str | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = Field(
        [], validation_alias=AliasChoices("annotations", "completions")
    )


def read(
    path: Path, report: Report, text_field: str | None = None, offsets: str | None = None
) -> Iterator[Record]:
    for where, data in read_json(path):
        task = parse(_Task, _as_task(data, where), where, _FORMAT)
        if (chosen := _choose(task, where, report)) is None:
            continue
        results = task.annotations[chosen].result
        record = Record(where, _text(task, results, text_field, where), task.id)
        marks, links = _standoff(results, f"{where}, field annotations[{chosen}].result", report)
        yield annotate(record, marks, links, report, offsets)


def _as_task(data: Any, where: str) -> Any:
    if not isinstance(data, dict) or "data" in data:
        return data
    if isinstance(data.get("task"), dict):  # cloud storage holds one annotation a file
        return data["task"] | {"annotations": [data]}
    if _MINIMAL_KEYS & data.keys():
        raise RknnError(
            f"{where}: this is Label Studio's minimal export (JSON-MIN), which leaves out the "
            "relations. Export the project again as JSON."
        )
    return data


def _choose(task: _Task, where: str, report: Report) -> int | None:
    """The place of the annotation that is the ground truth, or else the latest."""
    ranks = [
        (annotation.ground_truth, annotation.updated_at or "", i)
        for i, annotation in enumerate(task.annotations)
        if not annotation.was_cancelled
    ]
    chosen = max(ranks)[-1] if ranks else None
    for i, annotation in enumerate(task.annotations):
        reason = "annotation cancelled" if annotation.was_cancelled else "annotation superseded"
        for kind, count in zip(("mentions", "relations"), annotation.sizes()):
            report.skip(kind, reason, where, count * (i != chosen))
    if chosen is None:
        reason = "annotation cancelled" if task.annotations else "not annotated"
        skip_document(report, reason, where, 0, 0)
    return chosen


def _text(task: _Task, results: list[_Result], field: str | None, where: str) -> str:
    texts = {key: value for key, value in task.data.items() if isinstance(value, str)}
    targets = {result.to_name for result in results if result.type == "labels"}
    if len(targets) > 1:
        raise RknnError(
            f"{where}: the spans lie in several texts ({', '.join(sorted(map(str, targets)))}). "
            "Use a project with one Text tag."
        )
    for key in [field] if field else [*targets, "text", *(texts if len(texts) == 1 else ())]:
        if key in texts:
            return texts[key]
        alike = [text for name, text in texts.items() if key and name.casefold() == key.casefold()]
        if len(alike) == 1:
            return alike[0]
    raise RknnError(
        f"{where}, field data: cannot tell which field is the text. Pass --text-field with one "
        f"that holds text ({', '.join(texts) or 'this task has none'})."
    )


def _standoff(results: list[_Result], where: str, report: Report) -> tuple[list[Mark], list[Link]]:
    marks, links = [], []
    spans: set[str | None] = set()
    for i, result in enumerate(results):
        at = f"{where}[{i}].value"
        if result.type == "labels":
            span = parse(_Span, result.value, at, _FORMAT)
            if result.id is None or result.id not in spans:
                claim = Claim(at, ((span.start, span.end),), span.text)
                marks.append(Mark(claim, next(iter(span.labels), None), result.id))
                report.note("mentions given the first of their labels", at, len(span.labels) > 1)
                spans.add(result.id)
            else:
                report.skip("mentions", "a second label on one span", at)
        elif result.type != "relation":
            report.skip("other results", f"type {result.type}", at)
    others = {result.id for result in results} - spans
    for i, result in enumerate(results):
        if result.type != "relation":
            continue
        ends = [result.from_id, result.to_id]
        head, tail = reversed(ends) if result.direction == "left" else ends
        for label in result.labels or [""]:
            if others.intersection(ends):
                report.skip("relations", "an end is not a text span", f"{where}[{i}]")
            else:
                links.append(Link(f"{where}[{i}]", head, tail, label, result.direction != "bi"))
    return marks, links
