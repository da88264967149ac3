"""Gold annotations as the network's training targets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc

from ...annotations import store
from ...annotations.records import Coverage, Graph
from ...annotations.words import Words, word_shapes
from ...errors import RknnError
from ...nn.relations.inputs import Links, Targets, WindowGold
from ...nn.relations.mentions import N_LINK_FEATURES, OUTSIDE
from .grouping import blocks
from .labels import LabelSet
from .mentions import encode_tags, neighbours, tabulate_entities
from .names import Names, all_pairs
from .windows import Window, batch_windows, cut_windows, pad

# Where entities are incomplete, a word outside every mention may still be in a name.
_UNSURE_OUTSIDE_WEIGHT = 0.3


@dataclass(frozen=True)
class TaughtWindow:
    window: Window
    facts: np.ndarray  # (F, 3) head, tail, label
    scores: np.ndarray
    known: np.ndarray  # (N,)
    evidence_pairs: np.ndarray  # (E, 2)
    evidence: np.ndarray  # (E, S)


@dataclass(frozen=True)
class TaughtDoc:
    n_entities: int
    complete: bool
    shapes: np.ndarray
    boundaries: np.ndarray
    boundary_weights: np.ndarray
    word_types: np.ndarray
    links: list[tuple[Links, np.ndarray]]
    windows: list[TaughtWindow]


def teach(
    words: Words,
    reference: Doc,
    graph: Graph,
    coverage: Coverage,
    labels: LabelSet,
    size: int,
    flat: bool,
) -> TaughtDoc:
    """Relations are learned between the gold entities, whatever supplies mentions later."""
    table = tabulate_entities(words, graph.entities, labels.types)
    owners = np.array(table.owners, np.int64)
    boundaries, word_types = encode_tags(len(words), table)
    marked = store.ENTITIES.coverage(reference) or Coverage()
    weights = np.where(boundaries == OUTSIDE, 1 if marked.complete else _UNSURE_OUTSIDE_WEIGHT, 1)
    names = Names(reference.text, table)
    links = []
    for block in blocks(len(table)):
        pairs = all_pairs(len(block))
        links.append((names.links(block, pairs), np.equal(*owners[block][pairs].T)))
    known = np.zeros(len(graph.entities), bool)
    known[owners[words.covered(coverage.regions)[table.spans[:, 0]]]] = True
    facts = _Facts(words, graph, labels)
    return TaughtDoc(
        len(graph.entities),
        coverage.complete,
        word_shapes(words.doc)[words.rows],
        boundaries,
        (weights * words.covered(marked.regions)).astype(np.float32),
        word_types,
        links,
        [facts.within(window, known) for window in cut_windows(words, table, owners, size, flat)],
    )


class _Facts:
    """A document's facts by head, so that each window looks only at its own."""

    def __init__(self, words: Words, graph: Graph, labels: LabelSet) -> None:
        numbers = {label: i for i, label in enumerate(labels.labels)}
        self.by_head: dict[int, dict[tuple[int, int], tuple[float, set[int]]]] = {}
        for fact in graph.facts:
            if fact.label not in numbers:
                raise RknnError(
                    f"The relation label {fact.label!r} is not one that the component was "
                    "initialised with. Call nlp.initialize with examples of every label."
                )
            ranges = words.locate(np.array(fact.evidence)).tolist() if fact.evidence else ()
            sentences = {s for first, end in ranges for s in words.sentence[first:end].tolist()}
            for head, tail in {fact[:2]} if fact.directed else {fact[:2], fact[1::-1]}:
                facts = self.by_head.setdefault(head, {})
                facts[tail, numbers[fact.label]] = fact.score, sentences

    def within(self, window: Window, known: np.ndarray) -> TaughtWindow:
        places = {entity: i for i, entity in enumerate(window.entities.tolist())}
        n_sentences = int(window.sentence[-1]) + 1
        shown = set(range(window.first_sentence, window.first_sentence + n_sentences))
        facts, scores = [], []
        supports: dict[tuple[int, int], set[int]] = {}
        for head, place in places.items():
            for (tail, label), (score, sentences) in self.by_head.get(head, {}).items():
                if tail in places:
                    facts.append((place, places[tail], label))
                    scores.append(score)
                    if sentences and sentences <= shown:
                        supports.setdefault((place, places[tail]), set()).update(sentences)
        evidence = np.zeros((len(supports), n_sentences), np.float32)
        for row, sentences in zip(evidence, supports.values()):
            row[[s - window.first_sentence for s in sentences]] = 1
        return TaughtWindow(
            window,
            np.array(facts, np.int64).reshape(-1, 3),
            np.array(scores, np.float32),
            known[window.entities],
            np.array(list(supports), np.int64).reshape(-1, 2),
            evidence,
        )


def collate(docs: Sequence[TaughtDoc]) -> Targets:
    word_bases = np.cumsum([0, *(len(doc.shapes) for doc in docs)]).tolist()
    entity_bases = np.cumsum([0, *(doc.n_entities for doc in docs)]).tolist()
    windows, gold = [], []
    for k in range(max(len(doc.windows) for doc in docs)):
        active = [i for i, doc in enumerate(docs) if k < len(doc.windows)]
        taught = [docs[i].windows[k] for i in active]
        batch = batch_windows(
            [t.window for t in taught],
            [word_bases[i] for i in active],
            [entity_bases[i] for i in active],
        )
        windows.append(batch)
        gold.append(_gold(taught, [docs[i].complete for i in active], batch.n_sentences))
    links, linked = _links(docs, word_bases)
    return Targets(
        len(docs),
        entity_bases[-1],
        np.concatenate([doc.shapes for doc in docs]),
        np.concatenate([neighbours(len(doc.shapes)) for doc in docs]),
        np.concatenate([doc.boundaries for doc in docs]),
        np.concatenate([doc.boundary_weights for doc in docs]),
        np.concatenate([doc.word_types for doc in docs]),
        links,
        linked,
        windows,
        gold,
    )


def _gold(taught: Sequence[TaughtWindow], complete: list[bool], n_sentences: int) -> WindowGold:
    evidence = np.zeros((sum(len(t.evidence) for t in taught), n_sentences), np.float32)
    row = 0
    for t in taught:
        evidence[row : row + len(t.evidence), : t.evidence.shape[1]] = t.evidence
        row += len(t.evidence)
    return WindowGold(
        _numbered([t.facts for t in taught]),
        np.concatenate([t.scores for t in taught]),
        pad([t.known for t in taught], False),
        np.array(complete),
        _numbered([t.evidence_pairs for t in taught]),
        evidence,
    )


def _numbered(tables: Sequence[np.ndarray]) -> np.ndarray:
    """The tables' rows, each led by the number of its table."""
    numbers = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    return np.column_stack([numbers, np.concatenate(tables)])


def _links(docs: Sequence[TaughtDoc], word_bases: Sequence[int]) -> tuple[Links, np.ndarray]:
    none = np.zeros(0, np.int64)
    parts = [(none, none, none.reshape(0, 2), np.zeros((0, N_LINK_FEATURES), "f"), none > 0)]
    n_rows = n_mentions = 0
    for doc, base in zip(docs, word_bases):
        for x, linked in doc.links:
            parts.append(
                (x.rows + base, x.offsets + n_rows, x.pairs + n_mentions, x.features, linked)
            )
            n_rows, n_mentions = n_rows + len(x.rows), n_mentions + len(x.offsets)
    rows, offsets, pairs, features, linked = map(np.concatenate, zip(*parts))
    return Links(rows, offsets, pairs, features), linked.astype(np.float32)
