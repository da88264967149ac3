"""Narrow the feed-forward layers of a trained pipeline's BERT encoder, which makes it faster.

Units are removed one by one, the least missed first, and the rest are refitted to stand in for
them: Optimal Brain Surgeon (Hassibi and Stork, 1993), a layer at a time.
"""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import spacy
import torch
import typer
from torch import Tensor, nn

from spacy_rknn.formats.docbin import read_docs
from spacy_rknn.training.thresholds import tune_thresholds

from .events import mix  # noqa: F401 - it registers the event model's corpus reader

WORDS = 40_000
DAMPING = 0.01


def main(model: Path, corpus: Path, output: Path, width: int = 1024) -> None:
    """The units are judged on a sample of CORPUS's texts. Thresholds are tuned again."""
    nlp = spacy.load(model)
    texts = [doc.text for doc in read_docs(corpus, nlp.vocab)]
    random.Random(0).shuffle(texts)
    shim = nlp.pipeline[0][1].model.get_ref("tok2vec").shims[0]  # type: ignore[attr-defined]

    def read() -> None:
        words = 0
        for doc in map(nlp.make_doc, texts):
            shim.network(shim.cutter([doc], shim.window, shim.overlap))
            if (words := words + len(doc)) > WORDS:
                return

    narrow(shim.network.transformer.encoder.layer, read, width)
    config = shim.spec["config"] | {"intermediate_size": width}
    shim.create(shim.spec | {"config": config}, shim.state())
    if nlp.config["training"]["before_to_disk"]:
        tune_thresholds(nlp)
    nlp.to_disk(output)


@torch.no_grad()
def narrow(layers: Any, read: Callable[[], None], width: int) -> None:
    """`read` runs the layers over some text."""
    moments: dict[int, Tensor] = {}

    def record(number: int, _: nn.Module, inputs: tuple[Tensor]) -> None:
        units = nn.functional.pad(inputs[0].flatten(0, 1), (0, 1), value=1.0)
        moments[number] = moments.get(number, 0) + units.T @ units

    for number, layer in enumerate(layers):
        layer.output.dense.register_forward_pre_hook(partial(record, number))
    read()
    for number, layer in enumerate(layers):
        up, down = layer.intermediate.dense, layer.output.dense
        weights = torch.cat([down.weight, down.bias[:, None]], 1)
        kept = remove_units(weights, moments[number], width)
        up.weight.data, up.bias.data = up.weight[kept], up.bias[kept]
        down.weight.data, down.bias.data = weights[:, kept], weights[:, -1]


def remove_units(weights: Tensor, moments: Tensor, width: int) -> Tensor:
    """The `width` inputs to keep. It refits `weights`, whose last column is the bias."""
    damping = DAMPING * moments.diagonal().median() * torch.eye(len(moments))
    inverse = torch.linalg.inv((moments + damping).double())
    kept = torch.ones(len(moments) - 1, dtype=torch.bool)
    while kept.sum() > width:
        costs = (weights.square().sum(0) / inverse.diagonal())[:-1]
        unit = costs.masked_fill(~kept, torch.inf).argmin()
        shares = inverse[unit] / inverse[unit, unit]
        weights.addr_(weights[:, unit].clone(), shares.float(), alpha=-1)
        inverse.addr_(inverse[unit].clone(), shares, alpha=-1)
        kept[unit] = False
    return kept.nonzero()[:, 0]


if __name__ == "__main__":
    typer.run(main)
