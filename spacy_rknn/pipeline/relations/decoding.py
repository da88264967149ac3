"""The network's scores as entities and facts."""

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor

from ...annotations.records import EntityRecord, Fact, make_entity
from ...annotations.words import Words, word_shapes
from ...models.shim import NetworkShim
from .grouping import group_mentions
from .labels import LabelSet
from .mentions import MentionTable, decode_tags, neighbours, tabulate_entities, tabulate_source
from .names import Names
from .windows import batch_windows, cut_windows


def find_entities(
    head: NetworkShim, labels: LabelSet, doc: Doc, words: Words, vectors: Tensor, source: str
) -> tuple[EntityRecord, ...]:
    if not len(words):
        return ()
    if source == "model":
        table = _detect(head, labels, doc, words, vectors)
    else:
        table = tabulate_source(doc, words, source, labels.types)
    text = doc.text
    groups = group_mentions(
        Names(text, table),
        lambda links: head.network.linker(vectors, head.tensors(links)).cpu().numpy(),
    )
    return tuple(
        make_entity(
            text,
            [table.records[i] for i in group],
            next(filter(None, (table.owners[i] for i in group)), None),
        )
        for group in groups
    )


def _detect(
    head: NetworkShim, labels: LabelSet, doc: Doc, words: Words, vectors: Tensor
) -> MentionTable:
    shapes, edges = head.tensors([word_shapes(words.doc)[words.rows], neighbours(len(words))])
    boundaries, types = head.network.tagger(vectors, shapes, edges)
    scores = boundaries.softmax(-1).cpu().numpy(), types.log_softmax(-1).cpu().numpy()
    return decode_tags(doc, words, *scores, labels.types)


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
    undirected, reflexive = set(labels.undirected), set(labels.reflexive)
    memory = network.empty_memory(vectors, len(entities))
    best: dict[tuple[int, int, str], Fact] = {}
    for window in cut_windows(words, table, np.array(table.owners), size):
        batch = head.tensors(batch_windows([window], [0], [0]))
        reading = network.read(vectors, batch, memory)
        scores = network.classifier.probabilities(reading.logits)
        found = (scores >= threshold).nonzero()
        if not len(found):
            continue
        pairs, pair_of = torch.unique(found[:, :3], dim=0, return_inverse=True)
        support = network.find_evidence(reading, batch, pairs)
        chosen = (support > 0) | (support == support.amax(1, keepdim=True))
        evidence = [
            tuple(sentences[window.first_sentence + s] for s, kept in enumerate(row) if kept)
            for row in chosen.tolist()
        ]
        numbers = window.entities.tolist()
        for (_, a, b, k), score, pair in zip(
            found.tolist(), scores[found.unbind(1)].tolist(), pair_of.tolist()
        ):
            key = a, b, label = numbers[a], numbers[b], labels.labels[k]
            if (a > b and label in undirected) or (a == b and label not in reflexive):
                continue
            if key not in best or score > best[key].score:
                best[key] = Fact(*key, label not in undirected, score, evidence[pair])
    return tuple(best[key] for key in sorted(best))
