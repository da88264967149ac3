"""Loading the pipeline that a command runs."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import RknnError
from ..formats.texts import MAX_LENGTH
from ..scoring.report import find_components

BUNDLED = "bundled"
_FACTORY_OF = {"relations": "rknn_relations", "events": "event_pronoun_coref"}
FACTORIES = tuple(_FACTORY_OF.values())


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
        cause = " ".join(str(error).split())
        raise RknnError(
            f"Cannot load the pipeline '{model}'. Give an intact trained folder, such as "
            f"model-best, or an installed package's name. The cause: {cause}"
        ) from error


@dataclass(frozen=True)
class Extractor:
    """The pipeline that `extract` runs, as settings that can be sent to a worker.

    component: "relations", "events", "both", or None for whichever the pipeline has.
    fingerprint: if given, a machine whose copy of the model differs refuses to load it.
    """

    model: str | None = None
    component: str | None = None
    threshold: float | None = None
    max_length: int = MAX_LENGTH
    gpu_id: int = -1
    fingerprint: str | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise RknnError(f"--threshold is a probability from 0 to 1, not {self.threshold}.")

    def load(self) -> Language:
        if self.fingerprint and self.fingerprint != _fingerprint(self.model):
            raise RknnError(
                f"A worker lacks the pipeline '{self.model or BUNDLED}', or has another copy of "
                "it. Give every machine the same spacy-rknn, and the same model at the same path."
            )
        wanted = [kind for kind in _FACTORY_OF if self.component in (kind, "both", None)]
        nlp = load_pipeline(self.model, self.gpu_id, [_FACTORY_OF[kind] for kind in wanted])
        kinds = {c.name: "relations" if c.extension else "events" for c in find_components(nlp)}
        missing = [_FACTORY_OF[kind] for kind in wanted if kind not in kinds.values()]
        if missing and (self.component or not kinds):
            raise RknnError(
                f"The pipeline '{self.model}' has no {' and no '.join(missing)}. Choose another "
                "--component, or leave --model out to use the bundled weights."
            )
        for name, kind in kinds.items():
            if kind not in wanted:
                nlp.remove_pipe(name)
            elif self.threshold is not None:
                nlp.get_pipe(name).threshold = self.threshold  # type: ignore[attr-defined]
        nlp.max_length = self.max_length
        return nlp

    def pinned(self) -> "Extractor":
        """The same pipeline for another machine or working folder."""
        folder = _model_folder(self.model)
        if folder is None:
            load_pipeline(self.model)  # says what is wrong with it
        is_path = self.model is not None and folder == Path(self.model)
        model = str(Path(str(self.model)).resolve()) if is_path else self.model
        return replace(self, model=model, fingerprint=_fingerprint(model))

    def settings(self) -> dict[str, Any]:
        """What the results depend on, under the names that a user knows."""
        return {
            "model": _fingerprint(self.model),
            "--component": self.component or "both",
            "--threshold": self.threshold,
        }


def _model_folder(model: str | None) -> Path | None:
    if model is None or model == BUNDLED:
        from ..models.bundle import FOLDER

        return FOLDER
    if spacy.util.is_package(model):
        with suppress(ImportError):
            return spacy.util.get_package_path(model)
    return Path(model) if Path(model, "config.cfg").is_file() else None


def _fingerprint(model: str | None) -> str:
    """A digest of this release's number and of the pipeline's files, wherever they lie."""
    digest, folder = hashlib.sha256(version("spacy-rknn").encode()), _model_folder(model)
    for path in sorted(folder.rglob("*")) if folder else ():
        if path.is_file() and path.suffix not in (".pyc", ".journal", ".lock"):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
