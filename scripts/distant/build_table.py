"""Turn DocRED's training set into what a user of `label` has: plain texts and one table of facts.

The table names no document, and an entity is known only by its name and aliases, so entities of
different documents that have the same name become one.
"""

import csv
from collections import defaultdict
from pathlib import Path

import srsly
import typer
from spacy.tokens import Doc

from spacy_rknn.annotations import store
from spacy_rknn.formats import read_corpus
from spacy_rknn.formats.docbin import write_docs
from spacy_rknn.training.distant.table import ALIAS_SEPARATOR, Row

from ..relations.sources import N_COMPLETE


def read_docred(corpora: Path) -> list[Doc]:
    """DocRED train, less the one document that is also in Re-DocRED dev."""
    docs = read_corpus(corpora / "docred/train_annotated.json.gz", "docred")
    return [doc for doc in docs if doc.user_data["id"] != "Lark Force"]


def main(corpora: Path, output: Path) -> None:
    """Write texts.jsonl, facts.csv and dev.spacy, the tuning part of Re-DocRED dev, to OUTPUT."""
    texts, facts = [], set()
    aliases: defaultdict[str, set[str]] = defaultdict(set)
    for doc in read_docred(corpora):
        graph = store.RELATIONS.read(doc)
        texts.append({"id": doc.user_data["id"], "text": doc.text})
        for fact in graph.facts:
            head, tail = graph.entities[fact.head], graph.entities[fact.tail]
            facts.add((head.text, fact.label, tail.text))
            for end in head, tail:
                aliases[end.text].update(doc.text[m.start : m.end] for m in end.mentions)
    output.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(output / "texts.jsonl", texts)
    with (output / "facts.csv").open("w", encoding="utf8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(Row._fields[:5])
        for fact in sorted(facts):
            others = (ALIAS_SEPARATOR.join(sorted(aliases[name] - {name})) for name in fact[::2])
            writer.writerow([*fact, *others])
    revised = list(read_corpus(corpora / "redocred/dev_revised.json", "docred"))
    write_docs(revised[N_COMPLETE:], output / "dev.spacy")
    print(f"Wrote {len(texts):,} texts and {len(facts):,} facts to {output}")


if __name__ == "__main__":
    typer.run(main)
