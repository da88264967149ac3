"""Documents whose annotations count words, so that their text can be rewritten freely."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import (
    Coverage,
    EntityRecord,
    Fact,
    Graph,
    Mention,
    Offsets,
    make_entity,
)
from spacy_rknn.annotations.words import split_words
from spacy_rknn.pipeline.tokens import with_plain_tokens


@dataclass(frozen=True)
class Sample:
    id: str
    words: list[str]
    spaces: list[bool]
    sentence_starts: list[int]
    entities: list[list[Mention]]
    facts: list[Fact]
    complete: bool

    def moved(self, move: Callable[[int, int], Offsets]) -> "Sample":
        """With every mention and piece of evidence given the range that `move` says."""
        return replace(
            self,
            entities=[[Mention(*move(*m[:2]), m.label) for m in e] for e in self.entities],
            facts=[f._replace(evidence=tuple(move(*e) for e in f.evidence)) for f in self.facts],
        )


def from_doc(doc: Doc) -> Sample:
    words, graph, coverage = (
        split_words(doc),
        store.RELATIONS.read(doc),
        store.RELATIONS.coverage(doc),
    )
    assert graph is not None and coverage is not None
    starts, ends = words.starts.tolist(), words.ends.tolist()
    text = doc.text
    first = np.searchsorted(words.ends, np.arange(len(text) + 1), side="right").tolist()
    last = np.searchsorted(words.starts, np.arange(len(text) + 1)).tolist()
    return Sample(
        str(doc.user_data.get("id")),
        [text[start:end] for start, end in zip(starts, ends)],
        [end < start for end, start in zip(ends, starts[1:])] + [False],
        words.sentence_bounds()[:-1].tolist(),
        [list(entity.mentions) for entity in graph.entities],
        list(graph.facts),
        coverage.complete,
    ).moved(lambda start, end: (first[start], max(last[end], first[start] + 1)))


def from_text(
    nlp: Language, name: str, text: str, entities: Iterable[list[Mention]], facts: Iterable[Fact]
) -> Sample:
    """The mentions count characters."""
    doc = with_plain_tokens(nlp.make_doc(text), nlp.make_doc)
    store.RELATIONS.write(doc, Graph(tuple(make_entity(text, e) for e in entities), tuple(facts)))
    doc.user_data["id"] = name
    return from_doc(doc)


def to_doc(sample: Sample, vocab: Vocab) -> Doc:
    opens = set(sample.sentence_starts)
    sent_starts = [i in opens for i in range(len(sample.words))]
    doc = Doc(vocab, words=sample.words, spaces=sample.spaces, sent_starts=sent_starts)
    text, starts = doc.text, doc.to_array("IDX").tolist()
    placed = sample.moved(
        lambda first, end: (starts[first], starts[end - 1] + len(sample.words[end - 1]))
    )
    entities: tuple[EntityRecord, ...] = tuple(make_entity(text, e) for e in placed.entities)
    store.ENTITIES.write(doc, entities)
    graph = Graph(entities, tuple(placed.facts))
    store.RELATIONS.write(doc, graph, coverage=Coverage(sample.complete))
    doc.user_data["id"] = sample.id
    return doc
