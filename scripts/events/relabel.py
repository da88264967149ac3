"""Label plain passages with the mean of several teachers' probabilities."""

import lzma
from pathlib import Path

import spacy
import torch
import typer
from spacy.tokens import DocBin
from spacy.util import minibatch

from spacy_rknn.pipeline.events import soft


def main(
    texts: Path, output: Path, teachers: list[Path], gpu_id: int = -1, part: str = "1/1"
) -> None:
    """TEXTS has one passage a line, xz-compressed. `--part 2/4` takes the second of each four."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
        torch.set_float32_matmul_precision("high")
    pipelines = [spacy.load(teacher) for teacher in teachers]
    pipes = [nlp.get_pipe("event_pronoun_coref") for nlp in pipelines]
    number, parts = map(int, part.split("/"))
    passages = lzma.decompress(texts.read_bytes()).decode().splitlines()[number - 1 :: parts]
    labelled = DocBin(attrs=["ORTH"], store_user_data=True)
    for batch in minibatch(sorted(passages, key=len), 32):
        docs = [pipelines[0].make_doc(text) for text in batch]
        readings = [pipe.predict(docs, decoded=False) for pipe in pipes]
        for doc, *read in zip(docs, *readings):
            with torch.no_grad():
                networks = [pipe.head.network for pipe in pipes]
                labels = soft.label_softly(pipes[0].read(doc), list(zip(networks, read)))
            doc.user_data[soft.KEY] = labels
            labelled.add(doc)
    output.parent.mkdir(parents=True, exist_ok=True)
    labelled.to_disk(output)
    print(f"{len(labelled)} passages, {output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    typer.run(main)
