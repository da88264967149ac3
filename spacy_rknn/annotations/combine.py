"""Joining and cutting Docs without losing their annotations."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..errors import RknnError
from . import store
from .moving import Move, move_layer
from .records import Coverage, EntityRecord, Fact, Graph
from .words import split_words


class _Part(NamedTuple):
    doc: Doc
    move: Move


def slice_doc(doc: Doc | Span, start: int | None = None, end: int | None = None) -> Doc:
    """A Span, or the tokens `doc[start:end]`, as a Doc with the annotations that lie within it.

    A relation is kept if both its ends are mentioned there, unless all its evidence is elsewhere.
    """
    if not isinstance(doc, Doc | Span):
        raise RknnError(f"slice_doc takes a Span or a Doc, not {type(doc).__name__}.")
    span = doc[start:end]
    source, result = span.doc, span.as_doc()
    move = Move(span.start_char, span.end_char, 0) if len(span) else Move(0, 0, 0)
    for layer in store.stored_layers(source):
        value, whole = move_layer(layer, layer.read(source), move)
        complete, regions = layer.coverage(source) or Coverage()
        coverage = Coverage(complete and whole, None if regions is None else move.clip(regions))
        layer.write(result, value, predicted=layer.is_predicted(source), coverage=coverage)
    return result


def merge_docs(docs: Iterable[Doc], ensure_whitespace: bool = True) -> Doc:
    """`Doc.from_docs`, keeping the annotations. Entities become one only if they share a kb_id.

    An attribute counts as predicted if it was in any of the Docs.
    """
    docs = _checked(docs)
    merged = _join_tokens(docs, ensure_whitespace)
    firsts = accumulate(map(len, docs), initial=0)
    parts = [
        _Part(doc, Move(0, len(doc.text), merged[first].idx if len(doc) else 0))
        for doc, first in zip(docs, firsts)
    ]
    for layer in dict.fromkeys(layer for doc in docs for layer in store.stored_layers(doc)):
        predicted = any(layer.is_predicted(doc) for doc in docs)
        value, coverage = _join_values(layer, parts), _join_coverage(layer, parts)
        layer.write(merged, value, predicted=predicted, coverage=coverage)
    return merged


def _checked(docs: Any) -> list[Doc]:
    docs = list(docs) if isinstance(docs, Iterable) else []
    if not docs or not all(isinstance(doc, Doc) for doc in docs):
        raise RknnError("merge_docs takes a list of one or more Docs. Use slice_doc on a Span.")
    if any(doc.vocab is not docs[0].vocab for doc in docs):
        raise RknnError(
            "merge_docs needs Docs that share one Vocab. Make or load them all with one pipeline, "
            "or copy each with Doc(nlp.vocab).from_bytes(doc.to_bytes())."
        )
    return docs


def _join_tokens(docs: list[Doc], ensure_whitespace: bool) -> Doc:
    widths = {doc.tensor.shape[1:] if doc.tensor.size else None for doc in docs if len(doc)}
    exclude = ["tensor"] if None in widths or len(widths) > 1 else []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\[W101\].*spacy_rknn\.|\[W102\][^']*'id: ")
        merged = Doc.from_docs(docs, ensure_whitespace, exclude=exclude)  # type: ignore[call-arg]
    if not merged.has_annotation("DEP"):
        _mend_sentences(merged, docs)
    return merged


def _mend_sentences(merged: Doc, docs: list[Doc]) -> None:
    """spaCy marks where each Doc began, which makes a Doc without sentences one long sentence."""
    marked = [len(doc) > 1 and doc.has_annotation("SENT_START") for doc in docs]
    if all(marked) or len(merged) < 2:
        return
    starts: Any = merged.to_array("SENT_START")
    if not any(marked):
        starts[1:] = 0
    else:
        for doc, first, known in zip(docs, accumulate(map(len, docs), initial=0), marked):
            if not known:
                words = split_words(doc)
                starts[first + words.rows[words.sentence_bounds()[1:-1]]] = 1
    merged.from_array(["SENT_START"], starts)


def _join_values(layer: store.Layer[Any], parts: Sequence[_Part]) -> Any:
    if layer == store.ENTITIES:
        return _join_graphs(_graph(None, part) for part in parts).entities
    if layer == store.graph_layer(layer.name):
        return _join_graphs(_graph(layer, part) for part in parts)
    moved = (move_layer(layer, layer.read(doc) or (), move)[0] for doc, move in parts)
    return tuple(item for items in moved for item in items)


def _graph(layer: store.Layer[Graph] | None, part: _Part) -> Graph:
    """A Doc without relations still gives its entities, so that their places stay the same."""
    graph = layer.read(part.doc) if layer else None
    if graph is None or not graph.entities:
        graph = Graph(store.ENTITIES.read(part.doc) or (), ())
    moved: Graph = move_layer(store.RELATIONS, graph, part.move)[0]
    return moved


def _join_graphs(graphs: Iterable[Graph]) -> Graph:
    groups: list[list[EntityRecord]] = []
    linked: dict[str | None, int] = {}
    facts: dict[tuple[int, int, str, bool], list[Fact]] = {}
    for graph in graphs:
        places = []
        for entity in graph.entities:
            places.append(linked.get(entity.kb_id, len(groups)))
            if places[-1] == len(groups):
                groups.append([])
            groups[places[-1]].append(entity)
        for entity, place in zip(graph.entities, places):
            if entity.kb_id:
                linked.setdefault(entity.kb_id, place)
        for fact in graph.facts:
            fact = fact._replace(head=places[fact.head], tail=places[fact.tail])
            head, tail = fact[:2] if fact.directed else sorted(fact[:2])
            facts.setdefault((head, tail, fact.label, fact.directed), []).append(fact)
    return Graph(tuple(map(_one_entity, groups)), tuple(map(_one_fact, facts.values())))


def _one_entity(group: Sequence[EntityRecord]) -> EntityRecord:
    mentions = tuple(mention for entity in group for mention in entity.mentions)
    return max(group, key=lambda entity: len(entity.text))._replace(mentions=mentions)


def _one_fact(group: Sequence[Fact]) -> Fact:
    evidence = tuple(dict.fromkeys(sentence for fact in group for sentence in fact.evidence))
    return max(group, key=lambda fact: fact.score)._replace(evidence=evidence)


def _join_coverage(layer: store.Layer[Any], parts: Sequence[_Part]) -> Coverage:
    """The text of a Doc that was never annotated lies outside the regions."""
    found = [(layer.coverage(doc) or Coverage(regions=()), move) for doc, move in parts if len(doc)]
    complete = all(coverage.complete for coverage, _ in found)
    if all(coverage.regions is None for coverage, _ in found):
        return Coverage(complete)
    regions = (
        move.clip([(move.start, move.end)] if coverage.regions is None else coverage.regions)
        for coverage, move in found
    )
    return Coverage(complete, tuple(region for clipped in regions for region in clipped))
