"""The Doc attributes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span
from spacy.tokens.underscore import Underscore

from ..errors import RknnError
from . import assign, store, views
from .records import Coverage

COVERAGE = "annotation_coverage"


@dataclass(frozen=True)
class _Attribute:
    """An extension's getter and setter, in a form that spaCy can send to worker processes."""

    name: str
    holds_relations: bool = False

    def __call__(self, doc: Doc) -> Any:
        layer, view, _ = self._parts()
        record = layer.read(doc)
        return None if record is None else view(doc, record)

    def set(self, doc: Doc, value: Any) -> None:
        layer, _, write = self._parts()
        if value is None:
            layer.clear(doc)
        else:
            write(doc, value)

    def _parts(self) -> tuple[store.Layer[Any], Callable[..., Any], Callable[..., None]]:
        if self.holds_relations:
            write = partial(assign.assign_relations, extension=self.name)
            return store.graph_layer(self.name), views.view_relations, write
        return _FIXED[self.name]


def _view_event_mentions(doc: Doc, mentions: Any) -> list[Span]:
    return [views.span_at(doc, m.start, m.end, m.label) for m in mentions]


def _view_event_clusters(doc: Doc, clusters: Any) -> list[list[Span]]:
    labels = {(m.start, m.end): m.label for m in store.EVENT_MENTIONS.read(doc) or ()}
    return [[views.span_at(doc, a, b, labels.get((a, b), "")) for a, b in c] for c in clusters]


def _view_coverage(doc: Doc) -> dict[str, Coverage | None]:
    return {layer.name: layer.coverage(doc) for layer in store.stored_layers(doc)}


_FIXED: dict[str, tuple[store.Layer[Any], Callable[..., Any], Callable[..., None]]] = {
    "entity_clusters": (store.ENTITIES, views.view_entities, assign.assign_entities),
    "event_mentions": (store.EVENT_MENTIONS, _view_event_mentions, assign.assign_event_mentions),
    "event_clusters": (store.EVENT_CLUSTERS, _view_event_clusters, assign.assign_event_clusters),
    "event_pronouns": (store.EVENT_PRONOUNS, views.view_pronouns, assign.assign_event_pronouns),
}


def register(extension: str = "relations") -> None:
    """Register every Doc attribute, with the relations under the name `extension`.

    Adding a component does this. Call it to read stored Docs, or to assign gold, without one.
    """
    register_relations(extension)
    register_events()


def register_relations(extension: str) -> None:
    if not extension.isidentifier() or extension in (*_FIXED, COVERAGE, *dir(Underscore)):
        raise RknnError(
            f"extension = {extension!r} cannot name the relations. "
            "Choose a Python identifier that spaCy and spacy-rknn do not use, such as 'facts'."
        )
    remedy = (
        'Give ours another name: nlp.add_pipe("rknn_relations", config={"extension": "facts"}), '
        'or spacy_rknn.register("facts").'
    )
    attribute = _Attribute(extension, holds_relations=True)
    _claim(extension, attribute, attribute.set, remedy)
    _register_fixed("entity_clusters")


def register_events() -> None:
    _register_fixed("event_mentions", "event_clusters", "event_pronouns")


def _register_fixed(*names: str) -> None:
    for name in names:
        _claim(name, _Attribute(name), _Attribute(name).set)
    _claim(COVERAGE, _view_coverage, assign.assign_coverage)


def _claim(name: str, getter: Any, setter: Any, remedy: str = "") -> None:
    if not Doc.has_extension(name):
        Doc.set_extension(name, getter=getter, setter=setter)
    elif Doc.get_extension(name)[2] != getter:
        remedy = remedy or f"Call Doc.remove_extension({name!r}) first if you do not need it."
        raise RknnError(f"Other code has already registered Doc._.{name}. {remedy}")
