"""Training one row of a table: a config with overrides, for a fixed number of steps."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from time import process_time
from typing import Annotated, Any, cast

import torch
import typer
from spacy.language import Language
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config, minibatch, registry

from spacy_rknn.pipeline.base import HeadedPipe
from spacy_rknn.training.corpus import read_examples

from .jobs import Result

ROOT = Path(__file__).parents[2]

Rows = Annotated[str, typer.Option(help="Names with commas between them; by default, all.")]
Jobs = Annotated[int, typer.Option(min=1, help="How many one-thread processes run at once.")]
Steps = Annotated[int, typer.Option(min=3, help="Training steps for each row.")]
Batch = Annotated[int, typer.Option(min=1, help="Documents in a step.")]
Dropout = Annotated[float | None, typer.Option(min=0, max=1, help="Replaces the config's.")]
Rate = Annotated[float | None, typer.Option(help="Replaces a constant rate: its peak.")]
Vectors = Annotated[str, typer.Option(help="A pipeline with static vectors, in place of GloVe.")]


@dataclass(frozen=True)
class Row:
    title: str
    config: Path
    model: dict[str, Any] = field(default_factory=dict)  # overrides of the component's model


@dataclass(frozen=True)
class Budget:
    steps: int
    batch: int
    seed: int
    dropout: float | None
    rate: float | None = None
    vectors: str = ""


@dataclass
class Meter:
    """A batcher that counts processor time. It skips the first step, which ends in evaluation."""

    size: int
    words: int = 0
    timed_words: int = 0
    seconds: float = 0.0

    def batches(self, examples: Iterable[Example]) -> Iterator[list[Example]]:
        for batch in minibatch(examples, self.size):
            words, first, start = sum(map(len, batch)), not self.words, process_time()
            self.words += words
            yield batch
            if not first:
                self.timed_words += words
                self.seconds += process_time() - start


def train_row(
    row: Row, budget: Budget, files: Sequence[Path], dev: list[Path], entities: str = "predicted"
) -> tuple[Language, list[Example], Result]:
    """The pipeline, tuned on `dev`; its training examples; and what training took.

    This is `spacy train` without checkpoints: the last step's weights are the ones scored.
    """

    @cache
    def read(nlp: Language) -> list[Example]:
        return read_files(nlp, files, "predicted")

    torch.set_flush_denormal(True)  # L2 decays unused weights to values that slow a CPU down
    meter = Meter(budget.batch)
    registry.readers.register("papers.Train.v1", func=lambda: read)
    registry.batchers.register("papers.Meter.v1", func=lambda: meter.batches)
    nlp = init_nlp(_configure(row, budget, dev[0]))
    train(nlp, stdout=io.StringIO())
    pipe = cast(HeadedPipe, nlp.pipeline[0][1])
    pipe.tune(read_files(nlp, dev, entities))
    epoch = sum(map(len, read(nlp)))
    speed = meter.timed_words / meter.seconds
    spent = {
        "budget": {**asdict(budget), "words": meter.words, "epochs": meter.words / epoch},
        "words_per_second": speed,
        "seconds_per_epoch": epoch / speed,
        "threshold": pipe.threshold,
    }
    return nlp, read(nlp), spent


def read_files(nlp: Language, files: Iterable[Path], entities: str) -> list[Example]:
    return [eg for file in files for eg in read_examples(nlp, file, entities)]


def _configure(row: Row, budget: Budget, dev: Path) -> Any:
    (name,) = load_config(row.config)["nlp"]["pipeline"]
    overrides = {f"components.{name}.model.{key}": value for key, value in row.model.items()}
    config = load_config(row.config, {**overrides, "system.seed": budget.seed})
    config["corpora"]["train"] = {"@readers": "papers.Train.v1"}
    config["corpora"]["dev"].update(path=str(dev), limit=1)  # for the evaluation after one step
    config["initialize"].update(before_init=None, components={name: {"start_from": "scratch"}})
    config["training"].update(
        batcher={"@batchers": "papers.Meter.v1"},
        max_epochs=0,
        max_steps=budget.steps - 1,  # spaCy counts from 0
        eval_frequency=budget.steps,
    )
    if budget.dropout is not None:
        config["training"]["dropout"] = budget.dropout
    optimizer = config["training"]["optimizer"]
    if budget.rate is not None and isinstance(optimizer["learn_rate"], float):
        optimizer["learn_rate"] = {
            "@schedules": "spacy-rknn.warmup_linear.v1",
            "peak_rate": budget.rate,
            "total_steps": budget.steps,
        }
    tok2vec = config["components"][name]["model"]["tok2vec"]
    if budget.vectors and "include_static_vectors" in tok2vec:
        tok2vec["include_static_vectors"], config["paths"]["vectors"] = True, budget.vectors
    return config
