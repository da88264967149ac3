"""Going on from a checkpoint, at the same place in the learning-rate schedule."""

from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from spacy.language import Language
from spacy.util import registry

from ..errors import RknnError
from ..pipeline.base import HeadedPipe

SCHEDULE = "spacy-rknn.warmup_linear.v1"


@registry.schedules(SCHEDULE)
def warmup_linear(
    peak_rate: float, total_steps: int, warmup_share: float = 0.06, start: int = 0
) -> Iterator[float]:
    """A linear rise to `peak_rate`, then a linear fall to zero, less its first `start` steps."""
    rise = max(1, round(total_steps * warmup_share))
    for step in count(start):
        fall = (total_steps + 1 - step) / max(1, total_steps + 1 - rise)
        yield peak_rate * max(0.0, min((step + 1) / rise, fall, 1.0))


@registry.callbacks("spacy-rknn.resume.v1")
def create_resumer(path: Path | None = None) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: load the pipeline saved at `path`, and skip its steps."""

    def resume(nlp: Language) -> Language:
        if path is not None:
            _skip_steps(nlp, _load_checkpoint(nlp, Path(path)))
        return nlp

    return resume


def _load_checkpoint(nlp: Language, path: Path) -> int:
    steps = 0
    for name, pipe in nlp.pipeline:
        if not hasattr(pipe, "from_disk"):
            continue
        if not (path / name).exists():
            raise RknnError(
                f"Cannot resume from {path}: it has no component '{name}'. Give the model-last "
                "folder of a run with this config."
            )
        pipe.from_disk(path / name, exclude=["vocab"])
        if isinstance(pipe, HeadedPipe):
            steps = max(steps, pipe.cfg.get("steps", 0))
    return steps


def _skip_steps(nlp: Language, steps: int) -> None:
    """`spacy train` reads its settings from `nlp.config` after this callback, counting from 0."""
    training, given = nlp.config["training"], nlp.config.interpolate()["training"]
    schedule = given["optimizer"].get("learn_rate")
    if isinstance(schedule, dict) and schedule.get("@schedules") == SCHEDULE:
        training["optimizer"]["learn_rate"] = {**schedule, "start": steps}
    if given["max_steps"]:
        training["max_steps"] = max(1, given["max_steps"] - steps)
    if given["seed"] is not None:
        training["seed"] = given["seed"] + steps  # or it would meet the same batches again
