"""The network's scores as entities and facts."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor

from ...annotations.records import EntityRecord, Fact, Offsets, make_entity
from ...annotations.words import Words, word_shapes
from ...models.shim import NetworkShim
from ...models.threads import spread
from ...nn.relations.inputs import Windows
from ...nn.relations.network import Passage, RelationNetwork
from ...scoring.calibration import Calibration
from .grouping import group_mentions
from .labels import LabelSet
from .mentions import (
    MentionTable,
    decode_tags,
    neighbours,
    span_certainty,
    tabulate_entities,
    tabulate_source,
)
from .names import Names
from .windows import Window, batch_windows, cut_windows


def find_entities(
    head: NetworkShim, labels: LabelSet, doc: Doc, words: Words, vectors: Tensor, source: str
) -> tuple[tuple[EntityRecord, ...], list[float]]:
    """The entities, and for each the chance that its surest mention is one."""
    if not len(words):
        return (), []
    if source == "model":
        table, certainty = _detect(head, labels, doc, words, vectors)
    else:
        table = tabulate_source(doc, words, source, labels.types)
        certainty = [1.0] * len(table)
    text = doc.text
    groups = group_mentions(
        Names(text, table),
        lambda links: head.network.linker(vectors, head.tensors(links)).cpu().numpy(),
    )
    entities = tuple(
        make_entity(
            text,
            [table.records[i] for i in group],
            next(filter(None, (table.owners[i] for i in group)), None),
        )
        for group in groups
    )
    return entities, [max(certainty[i] for i in group) for group in groups]


def _detect(
    head: NetworkShim, labels: LabelSet, doc: Doc, words: Words, vectors: Tensor
) -> tuple[MentionTable, list[float]]:
    shapes, edges = head.tensors([word_shapes(words.doc)[words.rows], neighbours(len(words))])
    boundaries, types = head.network.tagger(vectors, shapes, edges)
    scores = boundaries.softmax(-1).cpu().numpy(), types.log_softmax(-1).cpu().numpy()
    table = decode_tags(doc, words, *scores, labels.types)
    return table, span_certainty(scores[0], table.spans).tolist()


def rescore(
    facts: Sequence[Fact], certainty: Sequence[float], calibration: Calibration, threshold: float
) -> tuple[Fact, ...]:
    """The facts that reach `threshold` once doubt about their ends is counted, and calibrated."""
    scores = calibration([f.score * certainty[f.head] * certainty[f.tail] for f in facts]).tolist()
    return tuple(f._replace(score=s) for f, s in zip(facts, scores) if s >= threshold)


def find_facts(
    head: NetworkShim,
    labels: LabelSet,
    words: Words,
    vectors: Tensor,
    entities: tuple[EntityRecord, ...],
    threshold: float,
    size: int,
) -> tuple[Fact, ...]:
    """The facts in order of head, tail and label. Each has the score of its best window."""
    table = tabulate_entities(words, entities, labels.types)
    if not len(table):
        return ()
    network, sentences = head.network, words.sentence_offsets()
    memory = network.empty_memory(vectors, len(entities))

    def read(window: Window) -> tuple[Window, Windows, Passage]:
        batch = head.tensors(batch_windows([window], [0], [0]))
        return window, batch, network.read_sentences(vectors, batch, memory)

    def decode(item: tuple[Window, Windows, Passage]) -> list[Fact]:
        return _window_facts(network, labels, sentences, threshold, *item)

    windows = cut_windows(words, table, np.array(table.owners), size, network.settings.flat)
    passages = map(read, windows)
    results = spread(decode, passages) if vectors.is_cpu else map(decode, passages)
    best: dict[tuple[int, int, str], Fact] = {}
    for fact in chain.from_iterable(results):
        key = fact.head, fact.tail, fact.label
        if key not in best or fact.score > best[key].score:
            best[key] = fact
    return tuple(best[key] for key in sorted(best))


@torch.inference_mode()
def _window_facts(
    network: RelationNetwork,
    labels: LabelSet,
    sentences: Sequence[Offsets],
    threshold: float,
    window: Window,
    batch: Windows,
    passage: Passage,
) -> list[Fact]:
    reading = network.score_pairs(passage, batch)
    scores = network.classifier.probabilities(reading.logits)
    found = (scores >= threshold).nonzero()
    if not len(found):
        return []
    pairs, pair_of = torch.unique(found[:, :3], dim=0, return_inverse=True)
    support = network.find_evidence(reading, batch, pairs)
    chosen = (support > 0) | (support == support.amax(1, keepdim=True))
    evidence = [
        tuple(sentences[window.first_sentence + s] for s, kept in enumerate(row) if kept)
        for row in chosen.tolist()
    ]
    numbers, facts = window.entities.tolist(), []
    undirected, reflexive = set(labels.undirected), set(labels.reflexive)
    for (_, a, b, k), score, pair in zip(
        found.tolist(), scores[found.unbind(1)].tolist(), pair_of.tolist()
    ):
        a, b, label = numbers[a], numbers[b], labels.labels[k]
        if not ((a > b and label in undirected) or (a == b and label not in reflexive)):
            facts.append(Fact(a, b, label, label not in undirected, score, evidence[pair]))
    return facts
