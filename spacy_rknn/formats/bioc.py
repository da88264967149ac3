"""BioC, as XML or JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from pydantic import Field

from ..errors import RknnError
from .offsets import Claim
from .record import MAX_CHARACTERS, Record
from .report import Report
from .schema import Schema, parse
from .sources import plain_name, read_json
from .standoff import Link, Mark, annotate
from .xmltree import place, read_xml

SUFFIXES = (".xml", ".json", ".jsonl", ".bioc", ".biocxml", ".biocjson")
_CONCEPT_KEYS = ("identifier", "mesh", "ncbi gene", "concept_id", "cui")
_LABEL_KEYS = ("type", "relation", "relation type")
_END_KEYS = (
    ("entity1", "entity2"),
    ("role1", "role2"),
    ("chemical", "disease"),
    ("gene1", "gene2"),
)
_HEAD_ROLES = ("arg1", "subject", "head", "source", "from", "agent", "cause")
_TAIL_ROLES = ("arg2", "object", "tail", "target", "to")
_LISTS = ("passage", "sentence", "annotation", "relation", "location", "node")


class _Item(Schema):
    id: str | None = None
    infons: dict[str, Any] = {}
    where: str | None = Field(None, alias=" where")  # XML has lines

    def infon(self, *keys: str) -> str | None:
        infons = {key.lower(): value for key, value in self.infons.items()}
        value = next((infons[key] for key in keys if infons.get(key) not in (None, "")), None)
        if isinstance(value, dict):  # a relation's end in PubTator 3
            value = value.get("identifier")
        return None if value is None else str(value).strip()


class _Location(Schema):
    offset: int
    length: int


class _Annotation(_Item):
    text: str | None = None
    locations: list[_Location] = []


class _Node(Schema):
    refid: str
    role: str | None = None


class _Relation(_Item):
    nodes: list[_Node] = []


class _Part(_Item):
    annotations: list[_Annotation] = []
    relations: list[_Relation] = []


class _Passage(_Part):
    """Or a sentence."""

    offset: int = Field(ge=0, le=MAX_CHARACTERS)
    text: str | None = None
    sentences: list["_Passage"] = []


class _Document(_Part):
    passages: list[_Passage]


def read(path: Path, report: Report) -> Iterator[Record]:
    for where, data in _documents(path):
        yield _record(parse(_Document, data, where, "BioC"), where, report)


def _documents(path: Path) -> Iterator[tuple[str, Any]]:
    if "json" not in Path(plain_name(path)).suffix.lower():
        for element in read_xml(path, "collection").iterfind("document"):
            yield place(element), _as_json(element)
        return
    for where, data in read_json(path):
        many = data.get("documents", data.get("PubTator3")) if isinstance(data, dict) else None
        if isinstance(many, list):
            yield from ((f"{path}, document {n}", item) for n, item in enumerate(many, 1))
        else:
            yield where, data


def _as_json(element: Element) -> dict[str, Any]:
    data: dict[str, Any] = {"infons": {}, "passages": [], **element.attrib}
    for child in element:
        if child.tag == "infon":
            data["infons"][child.get("key", "")] = child.text
        elif child.tag in _LISTS:
            data.setdefault(f"{child.tag}s", []).append(_as_json(child))
        elif child.tag in ("id", "offset", "text"):
            data[child.tag] = child.text
    return data


def _record(document: _Document, where: str, report: Report) -> Record:
    passages = {f"passages[{i}].": passage for i, passage in enumerate(document.passages)}
    for field, passage in list(passages.items()):
        passages |= {f"{field}sentences[{i}].": s for i, s in enumerate(passage.sentences)}
    text, shifts = _join(passages, where)
    marks, links = [], []
    parts: dict[str, _Part] = {"": document, **passages}
    relation_ids = {relation.id for part in parts.values() for relation in part.relations}
    relation_ids -= {
        item.id for part in parts.values() for item in part.annotations if item.locations
    }
    for field, part in parts.items():
        shift = shifts.get(field, 0)
        for i, item in enumerate(part.annotations):
            at = item.where or f"{where}, field {field}annotations[{i}]"
            pieces = tuple((p.offset + shift, p.offset + shift + p.length) for p in item.locations)
            if pieces:
                claim = Claim(f"{at}, location", pieces, item.text)
                marks.append(Mark(claim, item.infon("type"), item.id, item.infon(*_CONCEPT_KEYS)))
            else:
                relation_ids.add(item.id)
                report.skip("mentions", "no location", at)
        for i, relation in enumerate(part.relations):
            at = relation.where or f"{where}, field {field}relations[{i}]"
            links.append((at, _link(relation, at)))
    kept = []
    for at, link in links:
        if link and (link.by_concept or not relation_ids.intersection([link.head, link.tail])):
            kept.append(link)
        else:
            report.skip("relations", "not between two mentions or two concepts", at)
    return annotate(Record(where, text, document.id), marks, kept, report)


def _join(passages: dict[str, _Passage], where: str) -> tuple[str, dict[str, int]]:
    """The text with each passage at its offset, and how far any had to move to stay apart."""
    pieces: list[str] = []
    shifts = {}
    length = shift = end = 0
    for field, passage in sorted(passages.items(), key=lambda item: item[1].offset):
        if passage.text and not (passage.sentences and all(s.text for s in passage.sentences)):
            if passage.offset < end:
                raise RknnError(
                    f"{passage.where or where}, field {field}offset: this passage starts at "
                    f"{passage.offset}, before the last one ends at {end}. Correct the offset."
                )
            shift += 0 < end == passage.offset and not pieces[-1][-1].isspace()
            pieces.append(" " * (passage.offset + shift - length) + passage.text)
            length += len(pieces[-1])
            end = passage.offset + len(passage.text)
        shifts[field] = shift
    return "".join(pieces), shifts


def _link(relation: _Relation, where: str) -> Link | None:
    label = relation.infon(*_LABEL_KEYS)
    for first, second in _END_KEYS:
        if (head := relation.infon(first)) and (tail := relation.infon(second)):
            return Link(where, head, tail, label, directed=False, by_concept=True)
    if len(relation.nodes) != 2:
        return None
    ends = [((node.role or "").lower(), node.refid) for node in relation.nodes]
    ends.sort(key=lambda end: (end[0] in _TAIL_ROLES) - (end[0] in _HEAD_ROLES))
    if not {role for role, _ in ends}.intersection(_HEAD_ROLES + _TAIL_ROLES):
        ends.sort(key=lambda end: end[0])
    return Link(where, ends[0][1], ends[1][1], label, directed=ends[0][0] != ends[1][0])
