"""The rules that hold for every format, and the count of what they keep."""

import re
from collections.abc import Sequence

from ..annotations.records import EntityRecord, EventMention, Fact, Mention, Offsets
from ..errors import RknnError
from .record import MAX_CHARACTERS, Record, trim
from .report import Report

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def tidy(record: Record, report: Report) -> bool:
    """Drop what is blank or repeated, in place. False if the document itself is blank."""
    if len(record.text) > MAX_CHARACTERS:
        raise RknnError(
            f"{record.where}: the text has {len(record.text):,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}. Split the document."
        )
    if half := _HALF_CHARACTER.search(record.text):
        raise RknnError(
            f"{record.where}: character {half.start()} of the text is half of a UTF-16 pair. "
            "Replace it."
        )
    blank = not record.text.strip()
    report.kept["documents"] += not blank
    report.skip("documents", "no text", record.where, blank)
    if record.entities is not None:
        _tidy_entities(record, record.entities, report)
    if record.event_mentions is not None:
        _tidy_event_mentions(record, record.event_mentions, report)
    if record.event_clusters is not None:
        _tidy_event_clusters(record, record.event_clusters)
    if blank:
        return False
    for kind, items in [
        ("entities", record.entities),
        ("relations", record.facts),
        ("event mentions", record.event_mentions),
        ("event clusters", record.event_clusters),
        ("event pronouns", record.event_pronouns),
    ]:
        if items is not None:
            report.kept[kind] += len(items)
    if record.facts is not None:
        state = "complete" if record.coverage_of("relations").complete else "incomplete"
        report.note(f"documents whose relations are marked {state}")
        report.note("undirected relations", count=sum(not f.directed for f in record.facts))
    events = (record.event_mentions, record.event_clusters, record.event_pronouns)
    if not record.entities and all(layer is None for layer in events):
        lack = "annotation" if record.entities is None else "mention"
        report.note(f"documents with no {lack}", record.where)
    return True


def _tidy_entities(record: Record, given: Sequence[EntityRecord], report: Report) -> None:
    entities: list[EntityRecord] = []
    places: dict[int, int] = {}
    for i, entity in enumerate(given):
        mentions: dict[Mention, None] = {}
        for start, end, label in entity.mentions:
            mention = Mention(*trim(record.text, start, end), label)
            if mention.start == mention.end:
                report.skip("mentions", "only white space", record.where)
            elif mention in mentions:
                report.skip("mentions", "repeated", record.where)
            else:
                mentions[mention] = None
                trimmed = mention[:2] != (start, end)
                report.note("mentions trimmed of white space", record.where, trimmed)
        if mentions:
            places[i] = len(entities)
            entities.append(entity._replace(mentions=tuple(mentions)))
        else:
            report.skip("entities", "no mention", record.where)
    report.kept["mentions"] += sum(len(entity.mentions) for entity in entities)
    record.entities = entities
    if record.facts is not None:
        record.facts = _tidy_facts(record, record.facts, places, report)


def _tidy_facts(
    record: Record, given: Sequence[Fact], places: dict[int, int], report: Report
) -> list[Fact]:
    facts: dict[tuple[object, ...], Fact] = {}
    for fact in given:
        if fact.head not in places or fact.tail not in places:
            report.skip("relations", "an end has no mention", record.where)
            continue
        ends = places[fact.head], places[fact.tail]
        key = (*(ends if fact.directed else sorted(ends)), fact.label, fact.directed)
        first = facts.get(key, fact._replace(head=ends[0], tail=ends[1]))
        report.skip("relations", "repeated", record.where, key in facts)
        facts[key] = first._replace(evidence=tuple(sorted({*first.evidence, *fact.evidence})))
    loops = sum(fact.head == fact.tail for fact in facts.values())
    report.note("relations from an entity to itself", record.where, loops)
    return list(facts.values())


def _tidy_event_mentions(record: Record, given: Sequence[EventMention], report: Report) -> None:
    mentions: dict[Offsets, EventMention] = {}
    for mention in given:
        start, end = span = trim(record.text, *mention[:2])
        if start == end:
            report.skip("event mentions", "only white space", record.where)
        elif span in mentions:
            report.skip("event mentions", "repeated", record.where)
        else:
            mentions[span] = mention._replace(start=start, end=end)
    record.event_mentions = sorted(mentions.values())


def _tidy_event_clusters(record: Record, given: Sequence[Sequence[Offsets]]) -> None:
    clusters = ({trim(record.text, *span) for span in cluster} for cluster in given)
    kept = {tuple(sorted(s for s in cluster if s[0] < s[1])) for cluster in clusters}
    record.event_clusters = sorted(cluster for cluster in kept if len(cluster) > 1)
