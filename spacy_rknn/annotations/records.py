"""Annotations as plain data: character offsets, ends exclusive, and no spaCy objects."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

Offsets = tuple[int, int]

UNLINKED_IDS = frozenset({"", "NIL", "NONE", "-1", "-"})


class Mention(NamedTuple):
    start: int
    end: int
    label: str


class EntityRecord(NamedTuple):
    mentions: tuple[Mention, ...]
    text: str
    label: str
    kb_id: str | None = None


class Fact(NamedTuple):
    """A relation whose ends are places in a list of entities. No evidence means unknown."""

    head: int
    tail: int
    label: str
    directed: bool = True
    score: float = 1.0
    evidence: tuple[Offsets, ...] = ()


class Graph(NamedTuple):
    """Facts with the entities that they join, so that a later component cannot orphan them."""

    entities: tuple[EntityRecord, ...]
    facts: tuple[Fact, ...]


class EventMention(NamedTuple):
    """A trigger or a pronoun. `extent` is the whole phrase or clause, where a corpus marks it."""

    start: int
    end: int
    label: str = ""
    extent: Offsets | None = None


class PronounLink(NamedTuple):
    pronoun: Offsets
    antecedent: Offsets
    clause: Offsets
    score: float = 1.0


class Coverage(NamedTuple):
    """How much of a Doc one attribute's annotation covers.

    complete: whether everything that holds was recorded, so that absence means "no".
    regions: the character ranges that were annotated; None for the whole text.
    """

    complete: bool = True
    regions: tuple[Offsets, ...] | None = None

    def covers(self, start: int, end: int) -> bool:
        return self.regions is None or any(lo <= start and end <= hi for lo, hi in self.regions)


def make_entity(text: str, mentions: Iterable[Mention], kb_id: str | None = None) -> EntityRecord:
    """An entity named by its longest mention in `text` and typed by its commonest label."""
    mentions = tuple(mentions)
    names = [" ".join(text[m.start : m.end].split()) for m in mentions]
    label = Counter(m.label for m in mentions).most_common(1)[0][0]
    return EntityRecord(mentions, max(names, key=len), label, linked_id(kb_id))


def linked_id(kb_id: str | None) -> str | None:
    """The id, or None for the values that corpora use to say "not linked"."""
    return None if kb_id is None or kb_id.strip().upper() in UNLINKED_IDS else kb_id
