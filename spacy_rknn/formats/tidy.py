"""The rules that hold for every format, and the count of what they keep."""

from collections.abc import Sequence

from ..annotations.records import EntityRecord, Fact, Mention
from ..errors import RknnError
from .record import Record, trim
from .report import Report

MAX_CHARACTERS = 1_000_000


def tidy(record: Record, report: Report) -> bool:
    """Drop what is blank or repeated, in place. False if the document itself is blank."""
    if len(record.text) > MAX_CHARACTERS:
        raise RknnError(
            f"{record.where}: the text has {len(record.text):,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}. Split the document."
        )
    blank = not record.text.strip()
    report.kept["documents"] += not blank
    report.skip("documents", "no text", record.where, blank)
    if record.entities is not None:
        _tidy_entities(record, record.entities, report)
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
    return True


def _tidy_entities(record: Record, given: Sequence[EntityRecord], report: Report) -> None:
    entities: list[EntityRecord] = []
    places: dict[int, int] = {}
    kept: set[Mention] = set()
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
                report.note("mentions trimmed of white space", mention[:2] != (start, end))
        if mentions:
            places[i] = len(entities)
            entities.append(entity._replace(mentions=tuple(mentions)))
            report.note("mentions shared with another entity", len(kept.intersection(mentions)))
            kept.update(mentions)
        else:
            report.skip("entities", "no mention", record.where)
    report.kept["mentions"] += len(kept)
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
    report.note("relations from an entity to itself", loops)
    return list(facts.values())
