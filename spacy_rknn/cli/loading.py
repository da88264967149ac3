"""Loading the pipeline that a command runs."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import RknnError

BUNDLED = "bundled"
FACTORY_OF = {"relations": "rknn_relations", "events": "event_pronoun_coref"}
FACTORIES = tuple(FACTORY_OF.values())


def load_pipeline(
    model: str | None, gpu_id: int = -1, factories: Sequence[str] = FACTORIES
) -> Language:
    """A trained pipeline by folder or package name, or `factories` on the bundled weights."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise RknnError(
                f"Cannot use GPU {gpu_id}: {error} Install the cuda12 or cuda13 extra, or leave "
                "--gpu-id out."
            ) from error
    if model in (None, BUNDLED):
        nlp = spacy.blank("en")
        for factory in factories:
            nlp.add_pipe(factory)
        return nlp
    try:
        return spacy.load(str(model))
    except RknnError:
        raise
    except Exception as error:
        if (best := Path(str(model), "model-best")).is_dir():
            raise RknnError(f"'{model}' holds a training run. Give its pipeline: {best}") from error
        cause = " ".join(str(error).split())
        raise RknnError(
            f"Cannot load the pipeline '{model}'. Give an intact trained folder, such as "
            f"model-best, or an installed package's name. The cause: {cause}"
        ) from error
