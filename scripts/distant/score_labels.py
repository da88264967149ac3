"""Score the labels that `spacy-rknn label` gave DocRED's texts against DocRED's own.

DocRED's own labels are incomplete, so the precision is understated.
"""

from pathlib import Path

import spacy
import srsly
import typer
from spacy.training import Example

from spacy_rknn.formats.docbin import read_docs
from spacy_rknn.scoring.relations import score_relations

from .build_table import read_docred

SHOWN = ("rel_p", "rel_r", "rel_mention_p", "rel_mention_r")


def main(corpora: Path, labelled: Path, output: Path) -> None:
    """A document that `label` left out counts against recall."""
    nlp = spacy.blank("en")
    docs = {doc.text: doc for doc in read_docs(labelled, nlp.vocab)}
    examples = [
        Example(docs.get(gold.text) or nlp(gold.text), gold) for gold in read_docred(corpora)
    ]
    scores = score_relations(examples)
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, {key: scores[key] for key in SHOWN})
    print(output.read_text("utf8"))


if __name__ == "__main__":
    typer.run(main)
