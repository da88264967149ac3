"""One document as every format's reader hands it over: plain data with character offsets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..annotations.records import Coverage, EntityRecord, EventMention, Fact, Offsets, PronounLink

MAX_CHARACTERS = 1_000_000


class Syntax(NamedTuple):
    """One word's treebank annotation. `head` is a place in the record's words."""

    lemma: str
    pos: str
    tag: str
    morph: str
    head: int | None
    dep: str


@dataclass
class Record:
    """A layer that is None was not annotated. Without `words`, spaCy tokenises the text."""

    where: str  # the file and the place in it, for messages
    text: str
    id: str | None = None
    words: Sequence[Offsets] | None = None
    syntax: Sequence[Syntax] | None = None
    sentences: Sequence[Offsets] | None = None
    entities: Sequence[EntityRecord] | None = None
    facts: Sequence[Fact] | None = None
    event_mentions: Sequence[EventMention] | None = None
    event_clusters: Sequence[Sequence[Offsets]] | None = None
    event_pronouns: Sequence[PronounLink] | None = None
    coverage: dict[str, Coverage] = field(default_factory=dict)  # by the attribute's name

    def coverage_of(self, attribute: str) -> Coverage:
        return self.coverage.get(attribute, Coverage())


class Joined(NamedTuple):
    """Tokenised sentences as one text, with a single space after every word but the last."""

    text: str
    rows: list[list[Offsets]]  # each sentence's words

    def record(self, where: str, id: str | None) -> Record:
        words = [word for row in self.rows for word in row]
        sentences = [cover(row) for row in self.rows if row]
        return Record(where, self.text, id, words=words, sentences=sentences)


def join_sentences(sentences: Sequence[Sequence[str]]) -> Joined:
    rows: list[list[Offsets]] = []
    start = 0
    for sentence in sentences:
        rows.append([])
        for word in sentence:
            rows[-1].append((start, start + len(word)))
            start += len(word) + 1
    return Joined(" ".join(word for sentence in sentences for word in sentence), rows)


def cover(pieces: Iterable[Offsets]) -> Offsets:
    """The range from the first piece to the last."""
    starts, ends = zip(*pieces)
    return min(starts), max(ends)


def trim(text: str, start: int, end: int) -> Offsets:
    """The range without white space at its edges; empty if that is all it holds."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
