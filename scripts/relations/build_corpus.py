"""Write the training corpus, the dev sets and the label set."""

import random
from dataclasses import asdict
from pathlib import Path

import spacy
import srsly
import typer
from spacy.training import Example

from spacy_rknn.formats.docbin import write_docs
from spacy_rknn.pipeline.relations.labels import survey_labels

from .news import read_news
from .samples import to_doc
from .sources import (
    N_COMPLETE,
    read_docred,
    read_redocred,
    read_written,
    with_additions,
    with_implied,
)
from .variants import Renamer, lowercased, mixtures

SHORT = 32  # words; DocRED has no texts as short as those that people try first
LOWERCASED = 0.02  # of the documents


def main(corpora: Path, nltk: Path, output: Path, seed: int = 1) -> None:
    """NLTK is the `corpora` folder of NLTK's data. The seed decides the invented names."""
    rng, vocab = random.Random(seed), spacy.blank("en").vocab
    revised = read_redocred(corpora, "dev")
    complete, dev = revised[:N_COMPLETE], revised[N_COMPLETE:]
    docred = list(with_additions(with_implied(read_docred(corpora), complete)))
    written, written_dev = read_written()
    news = list(read_news(corpora, nltk))
    rename = Renamer(docred + complete)

    short = [s for s in written if len(s.words) < SHORT]
    train = [*docred, *complete, *written, *short, *news]
    train += [rename(s, rng) for s in docred + complete * 2 + written * 2 + short * 3]
    train += [rename(s, rng) for s in news if s.facts and rng.random() < 0.5]
    for samples, count in (docred, 700), (complete, 150):
        train += [
            rename(s, rng) if rng.random() < 0.5 else s for s in mixtures(samples, count, rng)
        ]
    train = [lowercased(s) if rng.random() < LOWERCASED else s for s in train]

    parts = {"train": train, "dev": dev, "written-dev": written_dev}
    for name, samples in parts.items():
        docs = [to_doc(sample, vocab) for sample in samples]
        print(name, write_docs(docs, output / f"{name}.spacy"), "documents")
        if name == "train":
            labels, _ = survey_labels((Example(doc, doc) for doc in docs), "relations")
            srsly.write_json(output / "labels.json", asdict(labels))


if __name__ == "__main__":
    typer.run(main)
