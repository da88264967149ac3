"""Moving records from a range of one text to a place in another."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from . import store
from .records import EntityRecord, EventMention, Graph, Mention, Offsets, PronounLink


class Move(NamedTuple):
    """The characters from `start` up to `end` come to lie at `to`."""

    start: int
    end: int
    to: int

    def holds(self, start: int, end: int) -> bool:
        return self.start <= start and end <= self.end

    def shift(self, start: int, end: int) -> Offsets:
        """The new place of as much of the range as is moved."""
        by = self.to - self.start
        return max(start, self.start) + by, min(end, self.end) + by

    def clip(self, ranges: Iterable[Offsets]) -> tuple[Offsets, ...]:
        return tuple(new for old in ranges if (new := self.shift(*old))[0] < new[1])


def move_layer(layer: store.Layer[Any], value: Any, move: Move) -> tuple[Any, bool]:
    """What is left of a layer's record, and whether that is all it said about the moved text."""
    if layer == store.ENTITIES:
        return tuple(_entities(value, move).values()), True
    if layer == store.EVENT_MENTIONS:
        return tuple(_event_mention(m, move) for m in value if move.holds(m.start, m.end)), True
    if layer == store.EVENT_CLUSTERS:
        clusters = (move.clip(at for at in cluster if move.holds(*at)) for cluster in value)
        return tuple(sorted(cluster for cluster in clusters if len(cluster) > 1)), True
    if layer == store.EVENT_PRONOUNS:
        return _pronouns(value, move)
    return _graph(value, move)


def _entities(entities: Sequence[EntityRecord], move: Move) -> dict[int, EntityRecord]:
    """The entities that keep a mention, by their old places."""
    kept = {}
    for i, entity in enumerate(entities):
        inside = [m for m in entity.mentions if move.holds(m.start, m.end)]
        if inside:
            mentions = tuple(Mention(*move.shift(m.start, m.end), m.label) for m in inside)
            kept[i] = entity._replace(mentions=mentions)
    return kept


def _graph(graph: Graph, move: Move) -> tuple[Graph, bool]:
    entities = _entities(graph.entities, move)
    places = {old: new for new, old in enumerate(entities)}
    joined = [fact for fact in graph.facts if fact.head in places and fact.tail in places]
    facts = tuple(
        fact._replace(head=places[fact.head], tail=places[fact.tail], evidence=evidence)
        for fact in joined
        if (evidence := move.clip(fact.evidence)) or not fact.evidence
    )
    return Graph(tuple(entities.values()), facts), len(facts) == len(joined)


def _event_mention(mention: EventMention, move: Move) -> EventMention:
    extent = next(iter(move.clip([mention.extent] if mention.extent else [])), None)
    return EventMention(*move.shift(mention.start, mention.end), mention.label, extent)


def _pronouns(links: Sequence[PronounLink], move: Move) -> tuple[tuple[PronounLink, ...], bool]:
    inside = [link for link in links if move.holds(*link.pronoun)]
    kept = tuple(
        PronounLink(move.shift(*pronoun), move.shift(*trigger), move.shift(*clause), score)
        for pronoun, trigger, clause, score in inside
        if move.holds(*trigger) and move.clip([clause])
    )
    return kept, len(kept) == len(inside)
