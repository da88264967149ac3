"""Let a teacher label documents, down to a low score. It finds the entities that are not given."""

from itertools import islice
from pathlib import Path

import spacy
import torch
import typer
from tqdm import tqdm

from spacy_rknn.annotations import store
from spacy_rknn.formats.docbin import read_docs, write_docs

LOWEST_SCORE = 0.02


def main(teacher: Path, corpus: Path, output: Path, gpu_id: int = -1, part: str = "1/1") -> None:
    """`--part 2/4` labels the second document of each four."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
        torch.set_float32_matmul_precision("high")
    nlp = spacy.load(teacher, config={"components.rknn_relations.threshold": LOWEST_SCORE})
    number, parts = map(int, part.split("/"))
    docs = sorted(islice(read_docs(corpus, nlp.vocab), number - 1, None, parts), key=len)
    for doc in tqdm(nlp.pipe(docs, batch_size=32), total=len(docs)):
        graph = store.RELATIONS.read(doc)
        facts = tuple(
            f._replace(score=round(f.score, 3), evidence=f.evidence if f.score > 0.5 else ())
            for f in graph.facts
        )
        store.RELATIONS.write(doc, graph._replace(facts=facts))
    print(write_docs(docs, output), "documents")


if __name__ == "__main__":
    typer.run(main)
