"""What a corpus holds, and what in it a model with the default settings cannot learn or find."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from inspect import signature
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import store
from ..annotations.records import Graph, Offsets
from ..annotations.words import Words, split_words
from ..models.events import build_event_coref
from ..pipeline.events.gold import Gold
from ..pipeline.events.inputs import EVENT_PRONOUNS, is_among
from ..pipeline.relations.mentions import MentionTable, tabulate_entities
from ..pipeline.relations.windows import cut_windows
from ..pipeline.tokens import with_plain_tokens

RARE = 10  # a label with fewer examples
_EVENT_DEFAULTS = {name: p.default for name, p in signature(build_event_coref).parameters.items()}


@dataclass
class Summary:
    """`problems` gives, for each kind, the place of every case."""

    counts: Counter[str] = field(default_factory=Counter)
    relation_labels: Counter[str] = field(default_factory=Counter)
    entity_types: Counter[str] = field(default_factory=Counter)
    problems: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    texts: dict[bytes, str] = field(default_factory=dict)  # each text's digest and first place

    @property
    def annotated(self) -> bool:
        return bool(self.counts["relations"] or self.counts["event mentions"])

    @property
    def share_across(self) -> float:
        """The share of relations whose ends are never in one sentence."""
        return self.counts["relations across sentences"] / max(1, self.counts["relations"])

    def to_json(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "share_across_sentences": self.share_across,
            "relation_labels": self.relation_labels,
            "entity_types": self.entity_types,
            "warnings": self.problems,
        }


def summarise(docs: Iterable[Doc], nlp: Language) -> Summary:
    """`nlp` tokenises the texts, as it will in training."""
    summary = Summary()
    window = (nlp.get_factory_meta("rknn_relations").default_config or {})["window"]
    for number, doc in enumerate(docs, 1):
        id = doc.user_data.get("id")
        place = f"document {number}" + (f" ({id})" if id is not None else "")
        words = split_words(with_plain_tokens(nlp.tokenizer(doc.text), nlp.tokenizer))
        summary.counts.update(documents=1, words=len(words))
        graphs, events = store.graph_layers(doc), Gold(words, doc)
        found: list[tuple[str, str]] = []
        for layer in graphs:
            graph, coverage = layer.read(doc), layer.coverage(doc)
            if graph is not None and coverage is not None:
                summary.counts["documents marked incomplete"] += not coverage.complete
                found += _check_graph(summary, graph, words, doc, window)
        if events.annotated:
            found += _check_events(summary, events)
        if not graphs and not events.annotated:
            found.append(("Documents with no annotation, which teach nothing", ""))
        key = sha256("".join(doc.text.split()).casefold().encode(errors="replace")).digest()
        if (first := summary.texts.setdefault(key, place)) != place:
            found.append(("Documents that repeat an earlier one", first))
        for problem, detail in found:
            summary.problems[problem].append(f"{place}: {detail}" if detail else place)
    return summary


def compare(summaries: dict[str, Summary]) -> None:
    """Add the problems that concern several corpora, of which the first is for training."""
    (train_name, train), *others = summaries.items()
    tables = {"relation labels": train.relation_labels, "entity types": train.entity_types}
    for kind, counts in tables.items():
        if rare := [f"{label}: {n}" for label, n in counts.most_common()[::-1] if n < RARE]:
            train.problems[f"Rare {kind}, with under {RARE} examples"] = rare
    for position, (_, summary) in enumerate(others, 1):
        for name, earlier in list(summaries.items())[:position]:
            for key, place in summary.texts.items():
                if key in earlier.texts:
                    problem = f"Documents that are also in {name}, which inflates the scores"
                    summary.problems[problem].append(f"{place} is its {earlier.texts[key]}")
        for label, n in summary.relation_labels.items():
            if label not in train.relation_labels:
                problem = f"Relation labels that are not in {train_name}, so never predicted"
                summary.problems[problem].append(f"{label}: {n}")


def _check_graph(
    summary: Summary, graph: Graph, words: Words, doc: Doc, size: int
) -> Iterator[tuple[str, str]]:
    text, entities = doc.text, graph.entities
    spans = sorted({(m.start, m.end) for entity in entities for m in entity.mentions})
    summary.entity_types.update(entity.label for entity in entities)
    summary.relation_labels.update(fact.label for fact in graph.facts)
    sentences = split_words(doc)  # the corpus's own where it has them, as in the scores
    placed = _owned(tabulate_entities(sentences, entities, ()), sentences)
    summary.counts.update(
        {
            "entities": len(entities),
            "mentions": len(spans),
            "relations": len(graph.facts),
            "relations across sentences": sum(
                placed[fact.head].isdisjoint(placed[fact.tail]) for fact in graph.facts
            ),
        }
    )
    yield from _misaligned(spans, words, text)
    reach = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start < reach:
            problem = "Mentions that overlap another; from raw text only one of them can be found"
            yield problem, _quote(text, start, end)
        reach = max(reach, end)
    table = tabulate_entities(words, entities, ())
    windows: defaultdict[int, set[int]] = defaultdict(set)
    if len(table):
        for number, window in enumerate(cut_windows(words, table, np.array(table.owners), size)):
            for entity in window.entities.tolist():
                windows[entity].add(number)
    for fact in graph.facts:
        if windows[fact.head].isdisjoint(windows[fact.tail]):
            problem = f"Relations never scored, as their ends share no window of {size} words"
            yield problem, f"{entities[fact.head].text} - {fact.label} - {entities[fact.tail].text}"


def _owned(table: MentionTable, words: Words) -> defaultdict[int, set[int]]:
    """The sentences that mention each entity."""
    sentences = defaultdict(set)
    for owner, (first, end) in zip(table.owners, table.spans.tolist()):
        sentences[owner].update(words.sentence[first:end].tolist())
    return sentences


def _check_events(summary: Summary, gold: Gold) -> Iterator[tuple[str, str]]:
    words, text = gold.words, gold.reference.text
    pronouns = {link.pronoun for link in gold.links}
    spans = {(m.start, m.end) for m in gold.triggers} | pronouns
    spans |= {link.antecedent for link in gold.links}
    summary.counts.update(
        {
            "event mentions": len(spans),
            "event clusters": len(gold.clusters),
            "event pronouns": len(pronouns),
        }
    )
    yield from _misaligned(sorted(spans), words, text)
    widest, reach = _EVENT_DEFAULTS["max_width"], _EVENT_DEFAULTS["pronoun_reach"]
    for trigger in gold.triggers:
        if len(gold.place(trigger[:2])) > widest:
            problem = f"Triggers of over {widest} words, which are never found whole"
            yield problem, _quote(text, trigger.start, trigger.end)
    resolvable = is_among(words, EVENT_PRONOUNS)
    for pronoun in sorted(pronouns):
        place = gold.place(pronoun)
        if len(place) != 1 or not resolvable[place[0]]:
            problem = f"Pronouns never resolved, as they are not {', '.join(EVENT_PRONOUNS)}"
            yield problem, _quote(text, *pronoun)
        elif not any(place[0] - word <= reach for word in gold.antecedents[place[0]]):
            problem = f"Pronouns never resolved, with no antecedent in the {reach} words before"
            yield problem, _quote(text, *pronoun)


def _misaligned(spans: Sequence[Offsets], words: Words, text: str) -> Iterator[tuple[str, str]]:
    for span, (first, end) in zip(spans, words.locate(np.array(spans)).tolist()):
        if first == end:
            yield "Spans that hold no word, which are left out", _quote(text, *span)
        elif (whole := words.offsets(first, end)) != span:
            problem = "Misaligned spans, which start or end inside a token and take all of it"
            yield problem, f"{_quote(text, *span)} in {text[slice(*whole)][:80]!r}"


def _quote(text: str, start: int, end: int) -> str:
    return f"{text[start:end][:80]!r} at {start}"
