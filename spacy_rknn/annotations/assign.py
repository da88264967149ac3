"""Turning what users assign to the attributes into records."""

from collections.abc import Iterable, Mapping, Sequence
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
    text = doc.text
    entities = tuple(_entity_record(doc, text, cluster) for cluster in clusters)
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
    entities = store.ENTITIES.read(doc) or ()
    facts = []
    for relation in relations:
        _expect(relation, Relation, extension)
        if not isinstance(relation.label, str) or not relation.label:
            raise RknnError(f"A Relation's label must be some text, not {relation.label!r}.")
        facts.append(
            Fact(
                _place(doc, relation.head, entities),
                _place(doc, relation.tail, entities),
                str(relation.label),
                bool(relation.directed),
                float(relation.score),
                tuple(_offsets(doc, span, extension) for span in relation.evidence),
            )
        )
    _write(doc, store.graph_layer(extension), Graph(entities, tuple(facts)))


def assign_event_mentions(doc: Doc, spans: Iterable[Span]) -> None:
    extents = {(m.start, m.end): m.extent for m in store.EVENT_MENTIONS.read(doc) or ()}
    found = sorted({_offsets(doc, s, "event_mentions"): s.label_ for s in spans}.items())
    mentions = tuple(EventMention(*place, label, extents.get(place)) for place, label in found)
    _write(doc, store.EVENT_MENTIONS, mentions)


def assign_event_clusters(doc: Doc, clusters: Iterable[Iterable[Span]]) -> None:
    found = [tuple(sorted({_offsets(doc, s, "event_clusters") for s in c})) for c in clusters]
    if any(len(cluster) < 2 for cluster in found):
        raise RknnError(
            "An event cluster needs two or more mentions. Put lone ones in doc._.event_mentions."
        )
    _write(doc, store.EVENT_CLUSTERS, tuple(sorted(found)))


def assign_event_pronouns(doc: Doc, pronouns: Iterable[EventPronoun]) -> None:
    links = []
    for item in pronouns:
        _expect(item, EventPronoun, "event_pronouns")
        pronoun, antecedent, clause = (
            _offsets(doc, span, "event_pronouns")
            for span in (item.pronoun, item.antecedent, item.clause)
        )
        links.append(PronounLink(pronoun, antecedent, clause, float(item.score)))
    _write(doc, store.EVENT_PRONOUNS, tuple(sorted(links)))


def assign_coverage(doc: Doc, coverages: Mapping[str, Coverage]) -> None:
    """Change the coverage of the attributes named; the others keep theirs."""
    layers = {layer.name: layer for layer in store.stored_layers(doc)}
    length = len(doc.text)
    for name, coverage in coverages.items():
        _expect(coverage, Coverage, "annotation_coverage")
        if name not in layers:
            raise RknnError(f"Doc._.{name} is not annotated. Assign it before its coverage.")
        if not all(0 <= start <= end <= length for start, end in coverage.regions or ()):
            raise RknnError(
                f"The regions of {name} must be (start, end) characters within 0 to {length}."
            )
    for name, coverage in coverages.items():
        layer = layers[name]
        layer.write(doc, layer.read(doc), predicted=layer.is_predicted(doc), coverage=coverage)


def _write(doc: Doc, layer: store.Layer[Any], value: Any) -> None:
    """Editing an annotation does not make it cover more, so the coverage stays."""
    layer.write(doc, value, coverage=layer.coverage(doc))


def _expect(value: object, kind: type, attribute: str) -> None:
    if not isinstance(value, kind):
        raise RknnError(
            f"Doc._.{attribute} expected a {kind.__name__} here, and got a {type(value).__name__}."
        )


def _offsets(doc: Doc, span: Span, attribute: str) -> Offsets:
    _expect(span, Span, attribute)
    if span.doc is not doc or not len(span):
        raise RknnError(f"Doc._.{attribute} takes non-empty Spans of the same Doc, not {span!r}.")
    return span.start_char, span.end_char


def _entity_record(doc: Doc, text: str, cluster: Entity | Iterable[Span]) -> EntityRecord:
    if isinstance(cluster, Span):
        raise RknnError(
            "Doc._.entity_clusters takes a list of mentions for each entity: "
            "write [[span], ...], not [span, ...]."
        )
    spans = list(cluster.mentions if isinstance(cluster, Entity) else cluster)
    if not spans:
        raise RknnError("Each entity in Doc._.entity_clusters needs at least one mention.")
    mentions = tuple(Mention(*_offsets(doc, s, "entity_clusters"), s.label_) for s in spans)
    if isinstance(cluster, Entity):
        return EntityRecord(mentions, cluster.text, cluster.label, cluster.kb_id)
    return make_entity(text, mentions, next(filter(None, map(span_id, spans)), None))


def _place(doc: Doc, entity: Entity, entities: Sequence[EntityRecord]) -> int:
    if (
        isinstance(entity, Entity)
        and entity.i < len(entities)
        and [_offsets(doc, span, "relations") for span in entity.mentions]
        == [
            (span.start_char, span.end_char)
            for span in (span_at(doc, *mention) for mention in entities[entity.i].mentions)
        ]
    ):
        return entity.i
    raise RknnError(
        f"A Relation's ends must be items of doc._.entity_clusters, and {entity!r} is not. "
        "Assign the clusters first, then take the ends from that attribute."
    )


def _repoint(graph: Graph, entities: Sequence[EntityRecord]) -> tuple[Fact, ...] | None:
    """The graph's facts between those of `entities` that share an id or else a mention."""
    places: dict[object, int] = {}
    for i, entity in enumerate(entities):
        for key in _identities(entity):
            places.setdefault(key, i)
    new = [next((places[k] for k in _identities(e) if k in places), -1) for e in graph.entities]
    facts = tuple(f._replace(head=new[f.head], tail=new[f.tail]) for f in graph.facts)
    return None if any(-1 in fact[:2] for fact in facts) else facts


def _identities(entity: EntityRecord) -> list[object]:
    spans = [mention[:2] for mention in entity.mentions]
    return [*filter(None, [entity.kb_id]), frozenset(spans), *spans]
