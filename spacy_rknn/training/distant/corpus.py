"""Texts to labelled records, less those too short or too bare to teach anything."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations import store
from ...annotations.records import Coverage, Fact, Mention
from ...formats.record import Record
from ...formats.report import Report
from ...formats.texts import Text
from .knowledge import Knowledge
from .linking import label_text

_BATCH = 64


@dataclass(frozen=True)
class Filters:
    """The least that a document must have."""

    words: int = 5
    entities: int = 2
    relations: int = 1


def label_texts(
    texts: Iterable[Text],
    knowledge: Knowledge,
    nlp: Language,
    report: Report,
    filters: Filters,
    undirected: Set[str] = frozenset(),
) -> Iterator[Record]:
    """Records whose entities and relations are marked incomplete. `nlp` adds its entities."""
    pairs = ((text.text, text) for text in texts)
    for doc, text in nlp.pipe(pairs, as_tuples=True, batch_size=_BATCH):
        entities, found = label_text(text.text, knowledge, _detected(doc))
        facts = sorted({_as_undirected(f) if f.label in undirected else f for f in found})
        counts = {
            "words": sum(not (token.is_space or token.is_punct) for token in doc),
            "entities": len(entities),
            "relations": len(facts),
        }
        if lack := next((k for k, n in counts.items() if n < getattr(filters, k)), None):
            reason = f"too few {lack} (--min-{lack} {getattr(filters, lack)})"
            report.skip("documents", reason, text.place)
            continue
        report.kept.update(documents=1, entities=len(entities), relations=len(facts))
        yield Record(
            text.place,
            text.text,
            str(text.id),
            words=[(token.idx, token.idx + len(token)) for token in doc],
            entities=entities,
            facts=facts,
            coverage=dict.fromkeys([store.ENTITIES.name, store.RELATIONS.name], Coverage(False)),
        )


def _detected(doc: Doc) -> list[Mention]:
    mentions = [m for entity in store.ENTITIES.read(doc) or () for m in entity.mentions]
    return mentions or [
        Mention(e.start_char, e.end_char, e.label_) for e in doc.ents if e.text.strip()
    ]


def _as_undirected(fact: Fact) -> Fact:
    return Fact(min(fact[:2]), max(fact[:2]), fact.label, directed=False)
