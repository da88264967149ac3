"""Passages of ordinary text that are rich in names, with model-labelled entities and facts.

They come from the event model's training text: ECB+, GUM's open genres and MASC.
"""

import random
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import spacy

from spacy_rknn.annotations.records import Mention

from ..assets import checksum, read_asset
from ..events.build_corpus import read_ecb, read_gum
from ..events.passages import cut, detokenise, read_masc
from .samples import Sample, from_text
from .sources import soft_facts

GENRES = [
    "blog",
    "email",
    "essays",
    "govt-docs",
    "journal",
    "letters",
    "newspaper",
    "non-fiction",
    "travel-guides",
]


def read_news(corpora: Path, nltk: Path) -> Iterator[Sample]:
    """`nltk` is the `corpora` folder of NLTK's data."""
    nlp, texts = spacy.blank("en"), {checksum(text): text for text in _passages(corpora, nltk)}
    for key, entities, *facts in (line.split("\t") for line in read_asset("news_relations.tsv")):
        if key in texts:
            mentions = [[_mention(*m.split(":")) for m in e.split(",")] for e in entities.split()]
            yield from_text(nlp, f"news {key}", texts[key], mentions, soft_facts("".join(facts)))


def _mention(start: str, end: str, label: str) -> Mention:
    return Mention(int(start), int(end), label)


def _passages(corpora: Path, nltk: Path) -> Iterator[str]:
    rng, masc = random.Random(0), nltk / "masc_tagged"
    docs = read_ecb(corpora / "ecbplus")["ecb"] + read_gum(corpora / "gum")["gum"]
    genres = dict(line.split() for line in (masc / "categories.txt").read_text().splitlines())
    names = [name for name, genre in genres.items() if genre in GENRES and (masc / name).exists()]
    texts = chain(
        ([[t.text for t in s if not t.is_space] for s in doc.sents] for doc in docs),
        (read_masc(masc / name) for name in names),
    )
    for sentences in texts:
        for run in cut(sentences, iter(lambda: rng.choice((50, 100, 160, 240)), None)):
            words = [word for i in run for word in sentences[i]]
            capitals = sum(word.istitle() for i in run for word in sentences[i][1:])
            if 10 <= len(words) <= 300 and (capitals > 0.07 * len(words) or rng.random() < 0.1):
                yield detokenise(words)[0]
