"""What users see: records as objects that hold Spans of their Doc."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span

from ..errors import RknnError
from .records import EntityRecord, Graph, PronounLink


@dataclass(frozen=True)
class Entity:
    """One thing, and every place where the text names it."""

    i: int
    text: str
    label: str
    kb_id: str | None
    mentions: list[Span] = field(hash=False, repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Relation:
    """A fact. `score` is a probability, and `evidence` the sentences that support it."""

    head: Entity
    tail: Entity
    label: str
    directed: bool = True
    score: float = 1.0
    evidence: list[Span] = field(default_factory=list, hash=False)

    def __repr__(self) -> str:
        return f"Relation({self.head.text!r}, {self.label!r}, {self.tail.text!r}, {self.score:.2f})"


@dataclass(frozen=True)
class EventPronoun:
    """An it, this or that, the trigger of the event that it means, and that event's words."""

    pronoun: Span
    antecedent: Span
    clause: Span
    score: float = 1.0


def span_at(doc: Doc, start: int, end: int, label: str = "", kb_id: str | None = None) -> Span:
    """The tokens that cover a range of characters."""
    span = doc.char_span(start, end, label=label, kb_id=kb_id or "", alignment_mode="expand")
    if span is None:
        raise RknnError(
            f"An annotation points at characters {start} to {end}, where this Doc has no token. "
            "It belongs to another text: annotate the Doc again."
        )
    return span


def view_entities(doc: Doc, entities: Sequence[EntityRecord]) -> list[Entity]:
    return [
        Entity(i, e.text, e.label, e.kb_id, [span_at(doc, *m, e.kb_id) for m in e.mentions])
        for i, e in enumerate(entities)
    ]


def view_relations(doc: Doc, graph: Graph) -> list[Relation]:
    entities = view_entities(doc, graph.entities)
    return [
        Relation(
            entities[fact.head],
            entities[fact.tail],
            fact.label,
            fact.directed,
            fact.score,
            [span_at(doc, *offsets) for offsets in fact.evidence],
        )
        for fact in graph.facts
    ]


def view_pronouns(doc: Doc, links: Sequence[PronounLink]) -> list[EventPronoun]:
    return [
        EventPronoun(span_at(doc, *pronoun), span_at(doc, *trigger), span_at(doc, *clause), score)
        for pronoun, trigger, clause, score in links
    ]
