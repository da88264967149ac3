"""Keeping records in `Doc.user_data`.

A stored value is a dict of the format version, whether it was predicted, and nested tuples of
strings and numbers, which survive msgpack, pickle and JSON. It sits under a key shaped like an
extension's own, which `Span.as_doc` and `Doc.from_docs` drop; under any other key they would copy
it with its offsets unshifted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from spacy.tokens import Doc

from ..errors import RknnError
from .records import (
    Coverage,
    EntityRecord,
    EventMention,
    Fact,
    Graph,
    Mention,
    Offsets,
    PronounLink,
)
from .views import span_at

FORMAT_VERSION = 1
_PREFIX = "spacy_rknn."
_GRAPH_PREFIX = "graph."
CLUSTER_SPANS_PREFIX = "event_clusters_"

T = TypeVar("T")


@dataclass(frozen=True)
class Layer(Generic[T]):
    """One attribute's record on a Doc. `name` is the attribute's name."""

    name: str
    _decode: Callable[[Any], T]
    _kind: str = ""

    @property
    def _key(self) -> Any:  # spaCy's types say that every key is a string
        return ("._.", _PREFIX + self._kind + self.name, None, None)

    def read(self, doc: Doc) -> T | None:
        """The record, or None if the Doc was never annotated."""
        stored = self._stored(doc)
        return None if stored is None else self._decode(stored["data"])

    def write(
        self, doc: Doc, value: T, *, predicted: bool = False, coverage: Coverage | None = None
    ) -> None:
        doc.user_data[self._key] = {
            "version": FORMAT_VERSION,
            "predicted": predicted,
            "coverage": _plain(coverage or Coverage()),
            "data": _plain(value),
        }

    def clear(self, doc: Doc) -> None:
        doc.user_data.pop(self._key, None)

    def is_predicted(self, doc: Doc) -> bool:
        stored = self._stored(doc)
        return stored is not None and stored["predicted"]

    def coverage(self, doc: Doc) -> Coverage | None:
        """What the record covers, or None if the Doc was never annotated."""
        stored = self._stored(doc)
        return None if stored is None else Coverage(*_plain(stored["coverage"]))

    def _stored(self, doc: Doc) -> dict[str, Any] | None:
        stored = doc.user_data.get(self._key)
        if stored is not None and stored["version"] > FORMAT_VERSION:
            raise RknnError(
                f"Doc._.{self.name} was stored in format {stored['version']}, and this release "
                f"reads up to format {FORMAT_VERSION}. Upgrade spacy-rknn."
            )
        return stored


class _ClusterLayer(Layer[tuple[tuple[Offsets, ...], ...]]):
    """Event clusters, mirrored in `doc.spans` for spaCy's coreference tools."""

    def write(self, doc: Doc, value: tuple[tuple[Offsets, ...], ...], **options: Any) -> None:
        self.clear(doc)
        super().write(doc, value, **options)
        for number, cluster in enumerate(value, 1):
            doc.spans[f"{CLUSTER_SPANS_PREFIX}{number}"] = [
                span_at(doc, *offsets) for offsets in cluster
            ]

    def clear(self, doc: Doc) -> None:
        super().clear(doc)
        for key in list(doc.spans):
            if key.startswith(CLUSTER_SPANS_PREFIX) and key[len(CLUSTER_SPANS_PREFIX) :].isdigit():
                del doc.spans[key]


_SCALARS = frozenset({str, int, float, bool, type(None)})


def _plain(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, tuple | list):
        return tuple([item if type(item) in _SCALARS else _plain(item) for item in value])
    return value.item()  # a NumPy scalar


def _entities(data: Any) -> tuple[EntityRecord, ...]:
    return tuple(
        EntityRecord(tuple(Mention(*m) for m in mentions), *rest) for mentions, *rest in data
    )


def _graph(data: Any) -> Graph:
    return Graph(_entities(data[0]), tuple(Fact._make(_plain(fact)) for fact in data[1]))


ENTITIES = Layer("entity_clusters", _entities)
EVENT_MENTIONS = Layer("event_mentions", lambda data: tuple(map(EventMention._make, _plain(data))))
EVENT_CLUSTERS = _ClusterLayer("event_clusters", _plain)
EVENT_PRONOUNS = Layer("event_pronouns", lambda data: tuple(map(PronounLink._make, _plain(data))))
EVENT_LAYERS: tuple[Layer[Any], ...] = (EVENT_MENTIONS, EVENT_CLUSTERS, EVENT_PRONOUNS)


def graph_layer(extension: str = "relations") -> Layer[Graph]:
    """The relations kept under the attribute `extension`."""
    return Layer(extension, _graph, _GRAPH_PREFIX)


RELATIONS = graph_layer()


def graph_layers(doc: Doc) -> list[Layer[Graph]]:
    """Every layer of relations that the Doc holds, whatever its attribute's name."""
    prefix = _PREFIX + _GRAPH_PREFIX
    return [
        graph_layer(key[1].removeprefix(prefix))
        for key in doc.user_data
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(prefix)
    ]


def stored_layers(doc: Doc) -> list[Layer[Any]]:
    """Every layer that the Doc holds."""
    fixed: list[Layer[Any]] = [ENTITIES, *EVENT_LAYERS]
    return [layer for layer in fixed if layer.coverage(doc) is not None] + graph_layers(doc)
