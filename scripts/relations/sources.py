"""The labelled documents that the bundled relation model learns from and is measured on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_rknn.annotations.records import Fact, Mention
from spacy_rknn.annotations.wikidata import PROPERTY_NAMES
from spacy_rknn.formats import read_corpus

from ..assets import read_asset
from .samples import Sample, from_doc, from_text

N_COMPLETE = 400  # the rest of Re-DocRED dev is for tuning
_MARKUP = re.compile(r"\{(\d+)(?::([A-Z]+))? ([^}]+)\}")


def read_docred(corpora: Path) -> list[Sample]:
    """DocRED train, less the one document that is also in Re-DocRED dev."""
    docs = read_corpus(corpora / "docred/train_annotated.json.gz", "docred", incomplete=True)
    return [from_doc(doc) for doc in docs if doc.user_data["id"] != "Lark Force"]


def read_redocred(corpora: Path, split: str) -> list[Sample]:
    docs = read_corpus(corpora / f"redocred/{split}_revised.json", "docred", incomplete=False)
    return [from_doc(doc) for doc in docs]


def read_written() -> tuple[list[Sample], list[Sample]]:
    """The model-written, model-labelled paragraphs: those for training, and every tenth for dev."""
    nlp = spacy.blank("en")
    lines = read_asset("written_relations.txt")
    samples = [_paragraph(nlp, i // 2, *lines[i : i + 2]) for i in range(0, len(lines), 2)]
    return [s for i, s in enumerate(samples) if i % 10], samples[::10]


def _paragraph(nlp: Language, number: int, marked: str, facts: str) -> Sample:
    text, done = "", 0
    types: dict[str, str] = {}
    mentions: defaultdict[str, list[Mention]] = defaultdict(list)
    for match in _MARKUP.finditer(marked):
        key, kind, name = match.groups()
        text += marked[done : match.start()]
        mentions[key].append(Mention(len(text), len(text + name), types.setdefault(key, kind)))
        text, done = text + name, match.end()
    place = {key: i for i, key in enumerate(mentions)}
    triples = sorted({tuple(item.split()) for item in facts.split(";") if item.strip(" -")})
    held = (Fact(place[h], place[t], PROPERTY_NAMES[code]) for h, code, t in triples if h != t)
    return from_text(nlp, f"written {number}", text + marked[done:], mentions.values(), held)


def with_implied(samples: Sequence[Sample], complete: Sequence[Sample]) -> Iterator[Sample]:
    """Add the facts that nearly always go with another on the same pair, in either direction,
    in the `complete` documents."""
    seen: Counter[tuple[str, str, str]] = Counter()
    together: Counter[tuple[tuple[str, str, str], str, bool]] = Counter()
    for sample in complete:
        labels = defaultdict(list)
        for fact in sample.facts:
            labels[fact[:2]].append(fact.label)
        for fact in sample.facts:
            seen[kind := _kind(sample, fact)] += 1
            together.update((kind, x, False) for x in labels[fact[:2]] if x != fact.label)
            together.update((kind, x, True) for x in labels[fact[1::-1]])
    rules = defaultdict(list)
    for (kind, label, inverse), count in together.items():
        if count / (seen[kind] + 1) >= 0.85:
            rules[kind].append((label, inverse))
    for sample in samples:
        facts = {fact[:3]: fact for fact in sample.facts}
        for fact in sample.facts:
            for label, inverse in rules[_kind(sample, fact)]:
                key = (*(fact[1::-1] if inverse else fact[:2]), label)
                facts.setdefault(key, Fact(*key, evidence=fact.evidence))
        yield replace(sample, facts=list(facts.values()))


def with_additions(samples: Iterable[Sample]) -> Iterator[Sample]:
    """DocRED's documents made complete by the model-labelled facts, which are soft targets."""
    rows = dict(line.partition("\t")[::2] for line in read_asset("docred_additions.tsv"))
    for sample in samples:
        added = soft_facts(rows.get(sample.id, ""))
        yield replace(sample, facts=sample.facts + added, complete=sample.id in rows)


def soft_facts(items: str) -> list[Fact]:
    """From head:property:tail:percent, separated by spaces."""
    parts = (item.split(":") for item in items.split())
    return [Fact(int(h), int(t), PROPERTY_NAMES[p], score=int(n) / 100) for h, p, t, n in parts]


def _kind(sample: Sample, fact: Fact) -> tuple[str, str, str]:
    return sample.entities[fact.head][0].label, fact.label, sample.entities[fact.tail][0].label
