"""Turning what users assign to the attributes into records."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import RknnError
from . import store
from .records import (
    Coverage,
    EntityRecord,
    EventMention,
    Fact,
    Graph,
    Mention,
    Offsets,
    PronounLink,
    linked_id,
    make_entity,
)
from .views import Entity, EventPronoun, Relation, span_at


def span_id(span: Span) -> str | None:
    """The id that says which entity a mention belongs to, if it has one."""
    return linked_id(span.kb_id_) or linked_id(span.id_)


def assign_entities(doc: Doc, clusters: Iterable[Entity | Iterable[Span]]) -> None:
    """Store the entities, and point the Doc's relations at them.

    Predicted relations are dropped if an end has gone. Assigned ones are never dropped.
    """
    text, stored = doc.text, store.ENTITIES.read(doc) or ()
    given = _items(clusters, object, "entity_clusters")
    entities = tuple(_entity_record(doc, text, cluster, stored) for cluster in given)
    moved = []
    for layer in store.graph_layers(doc):
        graph = layer.read(doc)
        assert graph is not None
        facts = _repoint(graph, entities)
        if facts is None and not layer.is_predicted(doc):
            raise RknnError(
                f"The new entity_clusters lack an entity that Doc._.{layer.name} joins. "
                f"Keep that entity, or set doc._.{layer.name} = None first."
            )
        moved.append((layer, facts))
    for layer, facts in moved:
        if facts is None:
            layer.clear(doc)
        else:
            predicted, coverage = layer.is_predicted(doc), layer.coverage(doc)
            layer.write(doc, Graph(entities, facts), predicted=predicted, coverage=coverage)
    _write(doc, store.ENTITIES, entities)


def assign_relations(doc: Doc, relations: Iterable[Relation], extension: str) -> None:
    relations = _items(relations, Relation, extension)
    entities = _owner(doc, [end for r in relations for end in (r.head, r.tail)], extension)
    facts = []
    for relation in relations:
        if not isinstance(relation.label, str) or not relation.label:
            raise RknnError(f"A Relation's label must be some text, not {relation.label!r}.")
        facts.append(
            Fact(
                relation.head.i,
                relation.tail.i,
                str(relation.label),
                bool(relation.directed),
                _probability(relation.score),
                tuple(_all_offsets(doc, relation.evidence, extension)),
            )
        )
    _write(doc, store.graph_layer(extension), Graph(entities, tuple(facts)))


def assign_event_mentions(doc: Doc, spans: Iterable[Span]) -> None:
    extents = {(m.start, m.end): m.extent for m in store.EVENT_MENTIONS.read(doc) or ()}
    spans = _items(spans, Span, "event_mentions")
    found = sorted({_offsets(doc, s, "event_mentions"): s.label_ for s in spans}.items())
    mentions = tuple(EventMention(*place, label, extents.get(place)) for place, label in found)
    _write(doc, store.EVENT_MENTIONS, mentions)


def assign_event_clusters(doc: Doc, clusters: Iterable[Iterable[Span]]) -> None:
    given = _items(clusters, object, "event_clusters")
    found = [tuple(sorted(set(_all_offsets(doc, c, "event_clusters")))) for c in given]
    if any(len(cluster) < 2 for cluster in found):
        raise RknnError(
            "An event cluster needs two or more mentions. Put lone ones in doc._.event_mentions."
        )
    if len(set().union(*found)) < sum(map(len, found)):
        raise RknnError("An event mention can be in only one cluster. Join those that share one.")
    _write(doc, store.EVENT_CLUSTERS, tuple(sorted(found)))


def assign_event_pronouns(doc: Doc, pronouns: Iterable[EventPronoun]) -> None:
    links = []
    for item in _items(pronouns, EventPronoun, "event_pronouns"):
        spans = [item.pronoun, item.antecedent, item.clause]
        pronoun, antecedent, clause = _all_offsets(doc, spans, "event_pronouns")
        links.append(PronounLink(pronoun, antecedent, clause, _probability(item.score)))
    if len({link.pronoun for link in links}) < len(links):
        raise RknnError(
            "Doc._.event_pronouns takes each pronoun once. "
            "Put its other antecedents in its cluster in doc._.event_clusters."
        )
    _write(doc, store.EVENT_PRONOUNS, tuple(sorted(links)))


def assign_coverage(doc: Doc, coverages: Mapping[str, Coverage]) -> None:
    """Change the coverage of the attributes named; the others keep theirs."""
    layers = {layer.name: layer for layer in store.stored_layers(doc)}
    length = len(doc.text)
    if not isinstance(coverages, Mapping):
        raise RknnError('Doc._.annotation_coverage takes a dict: {"relations": Coverage(...)}.')
    checked = {}
    for name, coverage in coverages.items():
        _expect(coverage, Coverage, "annotation_coverage")
        if name not in layers:
            raise RknnError(f"Doc._.{name} is not annotated. Assign it before its coverage.")
        checked[name] = _checked_coverage(coverage, name, length)
    for name, coverage in checked.items():
        layer = layers[name]
        layer.write(doc, layer.read(doc), predicted=layer.is_predicted(doc), coverage=coverage)


def _checked_coverage(coverage: Coverage, name: str, length: int) -> Coverage:
    if coverage.complete not in (True, False):
        raise RknnError("A Coverage's `complete` is True or False. Give ranges as regions=[...].")
    if coverage.regions is None:
        return coverage
    regions = []
    for region in _items(coverage.regions, object, "annotation_coverage"):
        match region:
            case (Integral() as a, Integral() as b) if 0 <= int(a) <= int(b) <= length:
                regions.append((int(a), int(b)))
            case _:
                raise RknnError(
                    f"The regions of {name} must be (start, end) characters within 0 to {length}."
                )
    return Coverage(coverage.complete, tuple(regions))


def _write(doc: Doc, layer: store.Layer[Any], value: Any) -> None:
    """Editing an annotation does not make it cover more, so the coverage stays."""
    layer.write(doc, value, coverage=layer.coverage(doc))


def _expect(value: object, kind: type, attribute: str) -> None:
    if not isinstance(value, kind):
        raise RknnError(f"Doc._.{attribute} expected {kind.__name__}, not {type(value).__name__}.")


def _items(values: Any, kind: type, attribute: str) -> list[Any]:
    if isinstance(values, Span) or not isinstance(values, Iterable):
        raise RknnError(
            f"Doc._.{attribute} expected a list here, not one {type(values).__name__}. "
            "Each entity and each cluster is a list of Spans too: [[span], ...]."
        )
    values = list(values)
    for value in values:
        _expect(value, kind, attribute)
    return values


def _probability(score: Any) -> float:
    if not isinstance(score, Real) or not 0 <= float(score) <= 1:
        raise RknnError(f"A score is a probability from 0 to 1, not {score!r}.")
    return float(score)


def _offsets(doc: Doc, span: Span, attribute: str) -> Offsets:
    _expect(span, Span, attribute)
    if span.doc is not doc or not len(span):
        raise RknnError(f"Doc._.{attribute} takes non-empty Spans of the same Doc, not {span!r}.")
    return span.start_char, span.end_char


def _all_offsets(doc: Doc, spans: Iterable[Span], attribute: str) -> list[Offsets]:
    return [_offsets(doc, span, attribute) for span in _items(spans, Span, attribute)]


def _entity_record(
    doc: Doc, text: str, cluster: Entity | Iterable[Span], stored: Sequence[EntityRecord]
) -> EntityRecord:
    """An entity that was read from the Doc keeps its offsets, which may lie inside tokens."""
    given = cluster.mentions if isinstance(cluster, Entity) else cluster
    spans = _items(given, Span, "entity_clusters")
    if not spans:
        raise RknnError("Each entity in Doc._.entity_clusters needs at least one mention.")
    offsets = _all_offsets(doc, spans, "entity_clusters")
    if isinstance(cluster, Entity) and _is_view(doc, cluster, stored, "entity_clusters"):
        offsets = [(m.start, m.end) for m in stored[cluster.i].mentions]
    mentions = tuple(Mention(*at, span.label_) for at, span in zip(offsets, spans))
    if isinstance(cluster, Entity):
        return EntityRecord(mentions, cluster.text, cluster.label, cluster.kb_id)
    return make_entity(text, mentions, next(filter(None, map(span_id, spans)), None))


def _is_view(doc: Doc, entity: Entity, entities: Sequence[EntityRecord], attribute: str) -> bool:
    """Whether `entity` shows the record at its place in `entities`."""
    if not isinstance(entity, Entity) or not 0 <= entity.i < len(entities):
        return False
    shown = [span_at(doc, *mention) for mention in entities[entity.i].mentions]
    return _all_offsets(doc, entity.mentions, attribute) == _all_offsets(doc, shown, attribute)


def _owner(doc: Doc, ends: Sequence[Entity], attribute: str) -> tuple[EntityRecord, ...]:
    """The entities that the ends come from: the Doc's, or those that some relations still hold."""
    distinct = {id(end): end for end in ends}.values()
    graphs = filter(None, (layer.read(doc) for layer in store.graph_layers(doc)))
    for entities in (store.ENTITIES.read(doc) or (), *(graph.entities for graph in graphs)):
        if all(_is_view(doc, end, entities, attribute) for end in distinct):
            return entities
    raise RknnError(
        "A Relation's ends must be items of doc._.entity_clusters as it is now. "
        "Assign the clusters first, then take the ends from that attribute."
    )


def _repoint(graph: Graph, entities: Sequence[EntityRecord]) -> tuple[Fact, ...] | None:
    """The graph's facts between those of `entities` that are equal, or share an id or a mention.

    Entities that look alike stay apart as long as there are enough of them.
    """
    places = defaultdict(list)
    for i, entity in enumerate(entities):
        for key in _identities(entity):
            places[key].append(i)
    new: list[int] = []
    taken = set()
    for entity in graph.entities:
        options = next((places[key] for key in _identities(entity) if key in places), [-1])
        new.append(next((i for i in options if i not in taken), options[0]))
        taken.add(new[-1])
    facts = tuple(f._replace(head=new[f.head], tail=new[f.tail]) for f in graph.facts)
    return None if any(-1 in fact[:2] for fact in facts) else facts


def _identities(entity: EntityRecord) -> list[object]:
    spans = [mention[:2] for mention in entity.mentions]
    return [entity, *filter(None, [entity.kb_id]), frozenset(spans), *spans]
