"""Write the training corpus, the dev sets, the label set, and documents for a teacher to label."""

import random
from dataclasses import asdict
from pathlib import Path

import spacy
import srsly
import typer
from spacy.training import Example

from spacy_rknn.formats.docbin import write_docs
from spacy_rknn.pipeline.relations.labels import survey_labels

from .samples import to_doc
from .sources import N_COMPLETE, read_docred, read_redocred, read_written, with_implied
from .variants import Renamer, cropped, mixtures

SHORT = 32  # words; DocRED has no texts as short as those that people try first


def main(corpora: Path, output: Path) -> None:
    rng, vocab = random.Random(1), spacy.blank("en").vocab
    revised = read_redocred(corpora, "dev")
    complete, dev = revised[:N_COMPLETE], revised[N_COMPLETE:]
    docred = list(with_implied(read_docred(corpora), complete))
    written, written_dev = read_written()
    rename = Renamer(docred + complete)

    train = [*docred, *complete, *written, *(rename(s, rng) for s in docred + complete * 3)]
    short = [s for s in written if len(s.words) < SHORT]
    train += [*short, *(rename(s, rng) for s in written * 2 + short * 3)]
    train += mixtures(docred, 600, rng) + [rename(s, rng) for s in mixtures(complete, 300, rng)]
    # A teacher has seen the originals' incomplete labels, so it also reads a renamed copy.
    to_label = [*docred, *(rename(s, rng) for s in docred)]
    crops = (cropped(rename(s, rng), rng) for s in docred + complete)
    to_label += [s for s in crops if len(s.entities) > 1]

    parts = {"train": train, "to-label": to_label, "dev": dev, "written-dev": written_dev}
    for name, samples in parts.items():
        docs = [to_doc(sample, vocab) for sample in samples]
        print(name, write_docs(docs, output / f"{name}.spacy"), "documents")
        if name == "train":
            labels, _ = survey_labels((Example(doc, doc) for doc in docs), "relations")
            srsly.write_json(output / "labels.json", asdict(labels))


if __name__ == "__main__":
    typer.run(main)
