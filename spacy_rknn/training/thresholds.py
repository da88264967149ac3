"""Tuning thresholds on the dev corpus whenever a checkpoint is saved.

`initialize` never sees dev data, and tuning inside `score` would tune on test sets too.
"""

from collections.abc import Callable

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry, resolve_dot_names

from ..pipeline.base import HeadedPipe


@registry.callbacks("spacy-rknn.tune_thresholds.v1")
def create_threshold_tuner() -> Callable[[Language], Language]:
    """For `[training.before_to_disk]`. Frozen components keep their thresholds."""
    return tune_thresholds


def tune_thresholds(nlp: Language) -> Language:
    config = nlp.config.interpolate()
    (corpus,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
    examples: list[Example] = list(corpus(nlp))
    docs = [eg.predicted for eg in examples]
    for position, (name, pipe) in enumerate(nlp.pipeline, 1):
        if isinstance(pipe, HeadedPipe):
            if name not in config["training"]["frozen_components"]:
                pipe.tune([Example(doc, eg.reference) for doc, eg in zip(docs, examples)])
        elif position < len(nlp.pipeline):
            docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
    return nlp
