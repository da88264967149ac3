"""`spacy train` against a bare PyTorch loop over the same networks and batches."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from io import StringIO
from typing import Any
from unittest.mock import patch

import torch
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from .measure import Figure, run_python, seconds
from .workload import RELATIONS, Workload


def training(workload: Workload) -> Iterator[Figure]:
    """The finetune preset, in its first epoch, so with the cost of making each target."""
    steps, path = workload.size(42, 5), workload.folder / "train.cfg"
    run_python("-m", "spacy_rknn", "init-config", path)
    overrides = {
        "paths.train": str(workload.write_corpus(6 * steps)),
        "paths.dev": str(workload.write_corpus(2)),
        "training.max_steps": steps,
    }
    nlp = init_nlp(load_config(path, overrides))
    pipe: Any = nlp.get_pipe(RELATIONS)
    starts, batches, evaluated = [], [], set()
    update, evaluate = nlp.update, nlp.evaluate

    def timed_update(examples: list[Example], **options: Any) -> Any:
        starts.append(time.perf_counter())
        batches.append(examples)
        return update(examples, **options)

    def noted_evaluate(*arguments: Any, **options: Any) -> Any:
        evaluated.add(len(batches) - 1)
        return evaluate(*arguments, **options)

    with patch.multiple(nlp, update=timed_update, evaluate=noted_evaluate):
        train(nlp, stdout=StringIO())
    # A step runs until the next one starts. Those with an evaluation, as the first, are left out.
    timed = [i for i in range(len(batches) - 1) if i not in evaluated]
    ours = sum(starts[i + 1] - starts[i] for i in timed)
    bare = sum(_bare_steps(pipe, [batches[i] for i in (0, *timed)])[1:])
    words = sum(len(eg) for i in timed for eg in batches[i])
    yield Figure("bare PyTorch loop", words / bare, "words a second")
    yield Figure("spacy train", bare / ours, "x bare", f"{words / ours:,.0f} words a second", 0.8)


def _bare_steps(pipe: Any, batches: Sequence[list[Example]]) -> list[float]:
    """Each step's seconds. Its tensors are made beforehand, and not timed."""
    shim = pipe.model.get_ref("tok2vec").shims[0]
    encoder, head = shim.network.train(), pipe.head.network.train()
    parameters = [p for p in (*encoder.parameters(), *head.parameters()) if p.requires_grad]
    optimizer = torch.optim.AdamW(parameters, lr=1e-5)
    half = shim.trains_in_half

    def step(examples: list[Example]) -> float:
        lesson = pipe._prepare(examples)
        pieces = shim.cutter(lesson.docs, shim.window, shim.overlap)
        rows, targets = pipe.head.tensors([lesson.rows, lesson.targets])

        def work() -> None:
            attention = encoder.plain_attention() if half else nullcontext()
            with attention, torch.autocast("cpu", torch.bfloat16, enabled=half):
                losses = head(encoder(pieces)[rows], targets)
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            optimizer.zero_grad()

        return seconds(work)

    return [step(examples) for examples in batches]
