"""A Doc as a JSON record, and back. Every other export is written from these records."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from numbers import Integral
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..annotations import store
from ..annotations.extensions import register
from ..annotations.records import EntityRecord, EventMention, Fact, Offsets, PronounLink
from ..annotations.words import split_words
from ..errors import RknnError

VERSION = 1

Json = dict[str, Any]


def to_json(doc: Doc, extension: str = "relations") -> Json:
    """The Doc's text and annotations as plain data, with the relations of `Doc._.<extension>`.

    Offsets count characters, ends exclusive. `record.schema.json` describes every field.
    """
    if not isinstance(doc, Doc):
        raise RknnError(f"to_json takes a Doc, not {type(doc).__name__}. Use slice_doc on a Span.")
    text, layers = doc.text, layers_by_field(extension)
    _check_extension(doc, extension)
    clusters, graph = store.ENTITIES.read(doc), layers["relations"].read(doc)
    entities = graph.entities if graph and (graph.entities or graph.facts) else clusters
    record: Json = {
        "version": VERSION,
        "id": _document_id(doc),
        "lang": doc.lang_ or None,
        "text": text,
        "entities": _entities(text, entities),
        "relations": graph and [_relation(text, graph.entities, fact) for fact in graph.facts],
    }
    if entities != clusters:
        record["entity_clusters"] = _entities(text, clusters)
    if (mentions := store.EVENT_MENTIONS.read(doc)) is not None:
        record["event_mentions"] = [_event_mention(text, mention) for mention in mentions]
    if (events := store.EVENT_CLUSTERS.read(doc)) is not None:
        record["event_clusters"] = [[_span(text, at) for at in event] for event in events]
    if (links := store.EVENT_PRONOUNS.read(doc)) is not None:
        record["event_pronouns"] = [_pronoun(text, link) for link in links]
    if len(doc) > 1 and doc.has_annotation("SENT_START"):
        record["sentences"] = [list(at) for at in split_words(doc).sentence_offsets()]
    record["annotation"] = {
        field: {
            "predicted": bool(layer.is_predicted(doc)),
            "complete": bool(coverage.complete),
            "regions": None if coverage.regions is None else [*map(list, coverage.regions)],
        }
        for field, layer in layers.items()
        if (coverage := layer.coverage(doc))
    }
    return record


def to_records(docs: Any, extension: str, caller: str) -> Iterator[Json]:
    """The records of the Doc or Docs that were given to the public function `caller`."""
    single = isinstance(docs, Doc | Span | str | dict) or not isinstance(docs, Iterable)
    for doc in [docs] if single else docs:
        if not isinstance(doc, Doc):
            raise RknnError(
                f"{caller} takes a Doc or several Docs, and found {type(doc).__name__}. "
                "Pass nlp(text), nlp.pipe(texts), from_json(record, nlp) or slice_doc(span)."
            )
        yield to_json(doc, extension)


def from_json(data: Json, nlp_or_vocab: Language | Vocab, extension: str = "relations") -> Doc:
    """The Doc that a `to_json` record describes. This registers the Doc attributes.

    The text is tokenised again, and tokens are split wherever an annotation starts or ends.
    """
    from .json_reading import restore_doc  # pydantic's models are slow to build

    if isinstance(nlp_or_vocab, Vocab):
        nlp_or_vocab = _blank_around(nlp_or_vocab)
    elif not isinstance(nlp_or_vocab, Language):
        raise RknnError(
            f"from_json needs a pipeline or a Vocab, not {type(nlp_or_vocab).__name__}. "
            'Pass spacy.blank("en"), for example.'
        )
    register(extension)
    return restore_doc(data, nlp_or_vocab, extension)


def layers_by_field(extension: str = "relations") -> dict[str, store.Layer[Any]]:
    """The Doc's layers under the names that a record gives them."""
    return {
        "entities": store.ENTITIES,
        "relations": store.graph_layer(extension),
        "event_mentions": store.EVENT_MENTIONS,
        "event_clusters": store.EVENT_CLUSTERS,
        "event_pronouns": store.EVENT_PRONOUNS,
    }


@lru_cache(maxsize=1)
def _blank_around(vocab: Vocab) -> Language:
    return spacy.blank(vocab.lang or "xx", vocab=vocab)


def _check_extension(doc: Doc, extension: str) -> None:
    names = [layer.name for layer in store.graph_layers(doc)]
    if names and extension not in names:
        raise RknnError(
            f"This Doc keeps its relations in Doc._.{names[0]}, not Doc._.{extension}. "
            f"Pass extension={names[0]!r}."
        )


def _document_id(doc: Doc) -> str | int | None:
    given = doc.user_data.get("id")
    if given is None:
        return None
    return int(given) if isinstance(given, Integral) else str(given)


def _span(text: str, offsets: Offsets) -> Json:
    start, end = offsets
    return {"start": start, "end": end, "text": text[start:end]}


def _entities(text: str, entities: tuple[EntityRecord, ...] | None) -> list[Json] | None:
    if entities is None:
        return None
    return [
        {
            "i": i,
            "text": entity.text,
            "label": entity.label,
            "kb_id": entity.kb_id,
            "mentions": [_span(text, m[:2]) | {"label": m.label} for m in entity.mentions],
        }
        for i, entity in enumerate(entities)
    ]


def _relation(text: str, entities: tuple[EntityRecord, ...], fact: Fact) -> Json:
    return {
        "head": fact.head,
        "head_text": entities[fact.head].text,
        "label": fact.label,
        "tail": fact.tail,
        "tail_text": entities[fact.tail].text,
        "directed": bool(fact.directed),
        "score": fact.score,
        "evidence": [_span(text, at) for at in fact.evidence],
    }


def _event_mention(text: str, mention: EventMention) -> Json:
    extent = {"extent": _span(text, mention.extent)} if mention.extent else {}
    return _span(text, mention[:2]) | {"label": mention.label} | extent


def _pronoun(text: str, link: PronounLink) -> Json:
    return {
        "pronoun": _span(text, link.pronoun),
        "antecedent": _span(text, link.antecedent),
        "clause": _span(text, link.clause),
        "score": link.score,
    }
