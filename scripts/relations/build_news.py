"""Write passages of ordinary, unlabelled text that are rich in names, for the teacher to label.

They come from the event model's training text: ECB+, GUM's open genres and MASC.
"""

import random
from itertools import chain
from pathlib import Path

import spacy
import typer

from spacy_rknn.formats.docbin import write_docs

from ..events.build_corpus import read_ecb, read_gum
from ..events.passages import cut, detokenise, read_masc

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


def main(corpora: Path, nltk: Path, output: Path) -> None:
    """NLTK is the `corpora` folder of NLTK's data."""
    nlp, rng, masc = spacy.blank("en"), random.Random(0), nltk / "masc_tagged"
    docs = read_ecb(corpora / "ecbplus")["ecb"] + read_gum(corpora / "gum")["gum"]
    genres = dict(line.split() for line in (masc / "categories.txt").read_text().splitlines())
    names = [name for name, genre in genres.items() if genre in GENRES and (masc / name).exists()]
    texts = chain(
        ([[t.text for t in s if not t.is_space] for s in doc.sents] for doc in docs),
        (read_masc(masc / name) for name in names),
    )
    passages = {}
    for sentences in texts:
        for run in cut(sentences, iter(lambda: rng.choice((50, 100, 160, 240)), None)):
            words = [word for i in run for word in sentences[i]]
            capitals = sum(word.istitle() for i in run for word in sentences[i][1:])
            if 10 <= len(words) <= 300 and (capitals > 0.07 * len(words) or rng.random() < 0.1):
                passages[detokenise(words)[0]] = None
    print(write_docs(map(nlp.make_doc, passages), output), "passages")


if __name__ == "__main__":
    typer.run(main)
