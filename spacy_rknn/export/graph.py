"""One graph for a corpus: entities merged across documents, and facts with their sources.

White space in every text is folded to single spaces, so no format meets a line break.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from ..formats.json_record import Json
from .documents import named_documents, one_line
from .names import shared_name


class Evidence(NamedTuple):
    document: str
    start: int
    end: int
    text: str


@dataclass
class Node:
    """`id` is the same in every export that holds this entity."""

    id: str
    kb_id: str | None
    names: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    spellings: set[str] = field(default_factory=set)
    documents: dict[str, None] = field(default_factory=dict)
    mentions: int = 0

    @property
    def name(self) -> str:
        return max(self.names, key=lambda name: (self.names[name], len(name), name))

    @property
    def type(self) -> str:
        return max(self.types, key=lambda label: (bool(label), self.types[label], label))

    @property
    def aliases(self) -> list[str]:
        return sorted(self.spellings - {self.name, ""})


@dataclass
class Edge:
    """`head` and `tail` are ids of nodes, and `scores` holds each document's score."""

    head: str
    tail: str
    label: str
    directed: bool
    scores: dict[str, float] = field(default_factory=dict)
    evidence: dict[Evidence, None] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return digest(self.head, self.tail, self.label, self.directed)

    @property
    def score(self) -> float:
        return max(self.scores.values())


class CorpusGraph(NamedTuple):
    nodes: dict[str, Node]
    edges: list[Edge]


class _Entity(NamedTuple):
    """An entity of one document. `by_name` is the id that it has if merged by name."""

    document: str
    id: str
    by_name: str | None
    kb_id: str | None
    name: str
    type: str
    mentions: tuple[str, ...]


class _Fact(NamedTuple):
    head: _Entity
    tail: _Entity
    label: str
    directed: bool
    score: float
    evidence: tuple[Evidence, ...]


def build_graph(records: Iterable[Json]) -> CorpusGraph:
    """Which entities merge does not depend on the order of the records."""
    entities: list[_Entity] = []
    facts: list[_Fact] = []
    for document, record in named_documents(records):
        found = _entities(one_line(document), record)
        entities += found
        facts += [_fact(relation, found) for relation in record["relations"] or ()]
    linked = _linked_names(entities)
    return CorpusGraph(_merge_nodes(entities, linked), _merge_edges(facts, linked))


def digest(*parts: object) -> str:
    return blake2b(json.dumps(parts).encode(), digest_size=10).hexdigest()


def _entities(document: str, record: Json) -> list[_Entity]:
    given, place = record["entities"] or (), digest(document, record["text"])
    keys = [(e["label"], shared_name(one_line(e["text"]), e["label"])) for e in given]
    bearers = Counter(keys)  # a document that keeps namesakes apart is believed
    entities = []
    for i, (entity, key) in enumerate(zip(given, keys)):
        kb_id = one_line(entity["kb_id"] or "") or None
        by_name = digest("name", *key) if key[1] and (kb_id or bearers[key] == 1) else None
        id = digest("kb_id", kb_id) if kb_id else by_name or digest("place", place, i)
        name, label = one_line(entity["text"]), one_line(entity["label"])
        mentions = tuple(one_line(mention["text"]) for mention in entity["mentions"])
        entities.append(_Entity(document, id, by_name, kb_id, name, label, mentions))
    return entities


def _fact(relation: Json, entities: list[_Entity]) -> _Fact:
    head, tail = entities[relation["head"]], entities[relation["tail"]]
    evidence = tuple(
        Evidence(head.document, sentence["start"], sentence["end"], one_line(sentence["text"]))
        for sentence in relation["evidence"]
    )
    label = one_line(relation["label"])
    return _Fact(head, tail, label, relation["directed"], float(relation["score"]), evidence)


def _linked_names(entities: list[_Entity]) -> dict[str, str]:
    """For each name that the corpus gives exactly one kb_id, the node of that kb_id."""
    options = defaultdict(set)
    for entity in entities:
        if entity.kb_id and entity.by_name:
            options[entity.by_name].add(entity.id)
    return {name: ids.pop() for name, ids in options.items() if len(ids) == 1}


def _merge_nodes(entities: list[_Entity], linked: dict[str, str]) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    for entity in entities:
        id = linked.get(entity.id, entity.id)
        node = nodes.get(id) or nodes.setdefault(id, Node(id, None))
        node.kb_id = node.kb_id or entity.kb_id
        node.names[entity.name] += 1
        node.types[entity.type] += 1
        node.spellings.update((entity.name, *entity.mentions))
        node.documents[entity.document] = None
        node.mentions += len(entity.mentions)
    return nodes


def _merge_edges(facts: list[_Fact], linked: dict[str, str]) -> list[Edge]:
    edges: dict[tuple[str, str, str, bool], Edge] = {}
    for fact in facts:
        head, tail = (linked.get(end.id, end.id) for end in (fact.head, fact.tail))
        if not fact.directed:
            head, tail = sorted((head, tail))
        key, document = (head, tail, fact.label, fact.directed), fact.head.document
        edge = edges.get(key) or edges.setdefault(key, Edge(*key))
        edge.scores[document] = max(fact.score, edge.scores.get(document, 0.0))
        edge.evidence.update(dict.fromkeys(fact.evidence))
    return list(edges.values())
