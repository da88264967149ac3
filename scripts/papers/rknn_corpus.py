"""Write the corpora of the RK-NN experiments, with no augmentation."""

from pathlib import Path

import spacy
import typer
from spacy.tokens import DocBin

from ..relations.samples import to_doc
from ..relations.sources import N_COMPLETE, read_docred, read_redocred


def main(corpora: Path, output: Path) -> None:
    """Train on DocRED train and most of Re-DocRED dev, tune on the rest, report on its test set."""
    vocab, revised = spacy.blank("en").vocab, read_redocred(corpora, "dev")
    parts = {
        "train": read_docred(corpora) + revised[:N_COMPLETE],
        "dev": revised[N_COMPLETE:],
        "test": read_redocred(corpora, "test"),
    }
    output.mkdir(parents=True, exist_ok=True)
    for name, samples in parts.items():
        docs = (to_doc(sample, vocab) for sample in samples)
        docbin = DocBin(["ORTH", "SENT_START"], store_user_data=True, docs=docs)
        docbin.to_disk(output / f"{name}.spacy")
        print(f"{name}: {len(samples)} documents, {sum(len(s.words) for s in samples)} words")


if __name__ == "__main__":
    typer.run(main)
