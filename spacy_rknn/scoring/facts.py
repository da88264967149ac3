"""Which of one document's predicted facts are right."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc

from ..annotations import store
from ..annotations.records import Coverage, EntityRecord, Fact, Graph, Offsets

Triple = tuple[int, int, str]
NamedTriple = tuple[str, str, str]
EMPTY = Graph((), ())


class Scope(NamedTuple):
    """The part of a graph that lies in the annotated regions. Entities keep their places."""

    mentions: list[list[Offsets]]
    facts: list[Fact]


class Verdicts(NamedTuple):
    """A prediction, each entity's place in the gold, and the gold fact that each fact earns."""

    predicted: Scope
    places: list[int | None]
    matches: list[Fact | None]


def gold_layer(reference: Doc, extension: str) -> store.Layer[Graph]:
    """The layer named `extension` if the reference has it, else `relations`."""
    layer = store.graph_layer(extension)
    return store.RELATIONS if layer.coverage(reference) is None else layer


class Gold:
    """One reference's relations, ready to judge predictions."""

    def __init__(self, doc: Doc, graph: Graph, coverage: Coverage) -> None:
        self.doc, self.complete = doc, coverage.complete
        self._coverage = coverage
        self._entities = graph.entities
        self.scope = _restrict(graph, coverage)
        self._facts = {_triple(fact): fact for fact in self.scope.facts}

    @classmethod
    def read(cls, doc: Doc, extension: str) -> "Gold | None":
        """None if the Doc is not annotated."""
        layer = gold_layer(doc, extension)
        graph, coverage = layer.read(doc), layer.coverage(doc)
        return None if graph is None or coverage is None else cls(doc, graph, coverage)

    def judge(self, graph: Graph | None) -> Verdicts:
        """Facts come out best first. A gold fact is credited once, to the best that claims it."""
        graph = graph or EMPTY
        predicted = _restrict(graph, self._coverage)
        places: list[int | None]
        if _offsets(graph.entities) == _offsets(self._entities):
            places = list(range(len(graph.entities)))
        else:
            places = _match_entities(predicted.mentions, self.scope.mentions)
        unclaimed = dict(self._facts)
        matches = [_claim(unclaimed, f, places[f.head], places[f.tail]) for f in predicted.facts]
        return Verdicts(predicted, places, matches)

    def named_triples(self) -> Iterator[tuple[Fact, list[NamedTriple]]]:
        """Each fact under every pair of its ends' names.

        White space is no part of a name, so tokenised and ordinary text agree.
        """
        text = self.doc.text
        names = [{"".join(text[a:b].split()) for a, b in spans} for spans in self.scope.mentions]
        for fact in self.scope.facts:
            triples = [(h, t, fact.label) for h in names[fact.head] for t in names[fact.tail]]
            yield fact, triples if fact.directed else triples + [(t, h, r) for h, t, r in triples]


def _offsets(entities: Iterable[EntityRecord]) -> list[set[Offsets]]:
    return [{(m.start, m.end) for m in entity.mentions} for entity in entities]


def _triple(fact: Fact) -> Triple:
    if fact.directed or fact.head <= fact.tail:
        return fact.head, fact.tail, fact.label
    return fact.tail, fact.head, fact.label


def _restrict(graph: Graph, coverage: Coverage) -> Scope:
    """A fact is in scope if both ends have a mention that is. A repeated fact counts once,
    and which copy counts does not depend on their order."""
    mentions = [sorted(m for m in ms if coverage.covers(*m)) for ms in _offsets(graph.entities)]
    facts: dict[Triple, Fact] = {}
    for fact in sorted(graph.facts, key=lambda f: (-f.score, f.evidence, f.directed)):
        if mentions[fact.head] and mentions[fact.tail]:
            facts.setdefault(_triple(fact), fact)
    return Scope(mentions, list(facts.values()))


def _match_entities(
    predicted: Sequence[list[Offsets]], gold: Sequence[list[Offsets]]
) -> list[int | None]:
    """For each predicted entity, the gold one that shares most mentions; the earliest on a tie."""
    owners = defaultdict(list)
    for place, mentions in enumerate(gold):
        for mention in mentions:
            owners[mention].append(place)
    places = []
    for mentions in predicted:
        votes = Counter(place for mention in mentions for place in owners.get(mention, ()))
        places.append(max(sorted(votes), key=votes.__getitem__, default=None))
    return places


def _claim(
    unclaimed: dict[Triple, Fact], fact: Fact, head: int | None, tail: int | None
) -> Fact | None:
    if head is None or tail is None:
        return None
    if (head, tail, fact.label) in unclaimed:
        return unclaimed.pop((head, tail, fact.label))
    reverse = unclaimed.get((tail, head, fact.label))
    if reverse is not None and not (reverse.directed and fact.directed):
        return unclaimed.pop((tail, head, fact.label))
    return None
