"""Fitting the length of a training run to its corpus, so that one config suits any size."""

from collections.abc import Callable
from math import ceil
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import logger, registry, resolve_dot_names

from ..annotations import store
from ..errors import RknnError

_BY_WORDS = "spacy.batch_by_words.v1"
TEACHES: dict[str, Callable[[Doc], bool]] = {
    "rknn_relations": lambda doc: bool(store.graph_layers(doc)),
    "event_pronoun_coref": lambda doc: any(layer.coverage(doc) for layer in store.EVENT_LAYERS),
}


@registry.callbacks("spacy-rknn.plan_steps.v1")
def create_planner(max_words: int = 0, min_steps: int = 500) -> Callable[[Language], Language]:
    """For `[initialize.before_init]`: set `max_steps` to where training will end.

    The learning rate then reaches zero at the end, and the last checkpoint is scored. Training
    ends at `max_epochs`, or at `max_steps` if set and else after `max_words`, whichever is first.
    Batches shrink, down to one document, to give a small corpus `min_steps`.
    """

    def plan(nlp: Language) -> Language:
        config = nlp.config.interpolate()
        given = config["training"]
        if config["paths"].get("train") is None or given["max_epochs"] < 0:
            return nlp  # `spacy assemble` has no corpus, and a streamed one has no size
        (corpus,) = resolve_dot_names(config, [given["train_corpus"]])
        lengths, work = _measure(nlp, corpus(nlp), given["frozen_components"])
        if work:
            budget = 0 if given["max_steps"] else max_words / work
            epochs = min(filter(None, (given["max_epochs"], budget)), default=0)
            _set_steps(nlp.config["training"], given, lengths, epochs, min_steps)
        return nlp

    return plan


def _measure(nlp: Language, examples: Any, frozen: list[str]) -> tuple[list[int], int]:
    """Each document's length, and the words that our components read in an epoch."""
    factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
    work = {name: 0 for name in factories if factories[name] in TEACHES and name not in frozen}
    lengths = []
    for eg in examples:
        lengths.append(len(eg))
        for name in work:
            work[name] += len(eg) * TEACHES[factories[name]](eg.reference)
    if any(work.values()) and (idle := [name for name in work if not work[name]]):
        raise RknnError(
            f"The config trains {idle[0]}, but no training document is annotated for it. Make a "
            "config with --component relations or --component events, or give --paths.train a "
            "folder that holds a corpus for each component."
        )
    return lengths, sum(work.values())


def _set_steps(
    training: dict[str, Any],
    given: dict[str, Any],
    lengths: list[int],
    epochs: float,
    min_steps: int,
) -> None:
    """`given` is `training` with its variables filled in. `epochs` is 0 for no limit."""
    steps, batcher = given["max_steps"], given["batcher"]
    if epochs:
        if batcher["@batchers"] == _BY_WORDS and isinstance(batcher["size"], int) and min_steps:
            batcher["size"] = min(batcher["size"], ceil(epochs * sum(lengths) / min_steps))
            training["batcher"]["size"] = batcher["size"]
        batches = registry.resolve({"batcher": batcher})["batcher"](map(range, lengths))
        planned = ceil(epochs * sum(1 for _ in batches))
        steps = min(steps or planned, planned)
    if steps:
        checkpoints = max(2, ceil(steps / given["eval_frequency"]))
        training.update(max_steps=steps, max_epochs=0, eval_frequency=max(1, steps // checkpoints))
        logger.info("Training will take %d steps", steps)
