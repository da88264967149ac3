"""Marked spans and the links between them, as entities and facts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from typing import NamedTuple

from ..annotations.records import Fact, Mention, linked_id, make_entity
from ..errors import RknnError
from .offsets import Claim, locate
from .record import Record
from .report import Report

UNLABELLED_MENTION = "ENTITY"
UNLABELLED_RELATION = "RELATED"


class Mark(NamedTuple):
    """A mention. Those with a concept in common are one entity; so are those with one `group`."""

    claim: Claim
    label: str | None
    key: str | None = None  # what links call it
    concept: str | None = None  # as the file has it: perhaps several ids
    group: str | None = None
    kb_id: str = ""  # in place of `concept`, for a format whose field holds exactly one id


class Link(NamedTuple):
    """A relation between two marks by their keys, or else between two concepts."""

    where: str
    head: str
    tail: str
    label: str | None
    directed: bool = True
    by_concept: bool = False


def annotate(
    record: Record,
    marks: Sequence[Mark],
    links: Sequence[Link] | None,
    report: Report,
    counting: str | None = None,
) -> Record:
    """Give the record its entities, and its facts unless `links` is None."""
    spans = locate(record.text, [mark.claim for mark in marks], report, counting)
    named = {end for link in links or () if link.by_concept for end in (link.head, link.tail)}
    mentions: dict[object, list[Mention]] = defaultdict(list)
    concepts: dict[object, str] = {}
    owners: dict[str, Sequence[object]] = {}
    for mark, span in zip(marks, spans):
        report.note(f"mentions labelled {UNLABELLED_MENTION}", mark.claim.where, not mark.label)
        mention = Mention(*span, mark.label or UNLABELLED_MENTION)
        ids = [mark.kb_id] if linked_id(mark.kb_id) else split_ids(mark.concept or "", named)
        groups: Sequence[object] = [(mark.group,)] if mark.group else ids or [mention]
        report.note("mentions with several ids, put in each entity", count=len(groups) > 1)
        report.kept["mentions"] -= len(groups) - 1  # its copies are one mention
        for group in groups:
            mentions[group].append(mention)
        for group, id in zip(groups, ids):
            concepts.setdefault(group, id)
        if mark.key is not None and owners.setdefault(mark.key, groups) != groups:
            owners[mark.key] = ()
    record.entities = [make_entity(record.text, mentions[g], concepts.get(g)) for g in mentions]
    if links is not None:
        places = {group: i for i, group in enumerate(mentions)}
        record.facts = [fact for link in links for fact in _facts(link, owners, places, report)]
    return record


def skip_document(report: Report, reason: str, where: str, mentions: int, relations: int) -> None:
    for kind, count in [("documents", 1), ("mentions", mentions), ("relations", relations)]:
        report.skip(kind, reason, where, count)


def split_ids(field: str, named: Collection[str]) -> list[str]:
    """The ids in one field. One that a relation names, or a variant's `c|INS|5382|C`, is whole."""
    field = field.strip()
    parts = [part.strip() for part in field.split(",")]
    if field in named:
        parts = [field]
    elif len({part.count("|") for part in parts}) > 1 and not any(p in named for p in parts):
        parts = _split_bars(field, named, "[,;|]")
    else:
        parts = [id for part in parts for id in _split_bars(part, named, "[;|]")]
    return list(dict.fromkeys(filter(linked_id, parts)))


def _split_bars(field: str, named: Collection[str], separator: str) -> list[str]:
    parts = [part.strip() for part in re.split(separator, field)]
    listed = all(p in named or re.search(r"\d", p) or (p and not linked_id(p)) for p in parts)
    return parts if listed and field not in named else [field]


def _facts(
    link: Link, owners: dict[str, Sequence[object]], places: dict[object, int], report: Report
) -> Iterable[Fact]:
    ends: list[Sequence[object]] = []
    for end in (link.head, link.tail):
        if link.by_concept:  # PubTator 3 writes the type first: Chemical|MESH:D001241
            ends.append([id for id in (end, end.partition("|")[2]) if id in places][:1])
        elif owners.get(end):
            ends.append(owners[end])
        else:
            raise RknnError(
                f"{link.where}: {'more than one' if end in owners else 'no'} mention has the id "
                f"{end}. Correct the id, or remove the relation."
            )
    pairs = list(product(*ends))
    if not pairs:
        report.skip("relations", "an end's id is on no mention", link.where)
        return []
    report.note("relations repeated for each id of a mention", link.where, len(pairs) > 1)
    report.note(f"relations labelled {UNLABELLED_RELATION}", link.where, not link.label)
    label = link.label or UNLABELLED_RELATION
    return [Fact(places[head], places[tail], label, link.directed) for head, tail in pairs]
