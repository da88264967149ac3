"""The labels that a corpus teaches."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ...annotations.records import Coverage, Graph
from ...annotations.words import split_words
from ...scoring.facts import gold_layer


@dataclass
class LabelSet:
    labels: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    undirected: list[str] = field(default_factory=list)
    reflexive: list[str] = field(default_factory=list)  # may join an entity to itself
    has_evidence: bool = False


def read_gold(doc: Doc, extension: str) -> tuple[Graph, Coverage] | None:
    layer = gold_layer(doc, extension)
    graph, coverage = layer.read(doc), layer.coverage(doc)
    return None if graph is None or coverage is None else (graph, coverage)


def survey_labels(examples: Iterable[Example], extension: str) -> tuple[LabelSet, int]:
    """The labels, and how many gold mentions start or end inside one of the pipeline's tokens.

    A label is undirected if every one of its facts is.
    """
    labels, types, directed, reflexive = (set[str]() for _ in range(4))
    has_evidence, misaligned = False, 0
    for eg in examples:
        if (gold := read_gold(eg.reference, extension)) is None:
            continue
        entities, facts = gold[0]
        mentions = [m for entity in entities for m in entity.mentions]
        types.update(m.label for m in mentions)
        labels.update(f.label for f in facts)
        directed.update(f.label for f in facts if f.directed)
        reflexive.update(f.label for f in facts if f.head == f.tail)
        has_evidence = has_evidence or any(f.evidence for f in facts)
        words = split_words(eg.predicted)
        aligned = np.isin([m.start for m in mentions], words.starts)
        misaligned += int((~(aligned & np.isin([m.end for m in mentions], words.ends))).sum())
    found = LabelSet(
        sorted(labels), sorted(types), sorted(labels - directed), sorted(reflexive), has_evidence
    )
    return found, misaligned
