"""The pipeline that `extract` runs, and how to tell that two machines or runs have the same one."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import RknnError
from ..formats.record import MAX_CHARACTERS
from ..scoring.report import find_components
from .loading import BUNDLED, FACTORY_OF, load_pipeline


@dataclass(frozen=True)
class Extractor:
    """A pipeline as settings that can be sent to a worker.

    component: "relations", "events", "both", or None for whichever the pipeline has.
    fingerprint: if given, a machine whose copy of the model differs refuses to load it.
    """

    model: str | None = None
    component: str | None = None
    threshold: float | None = None
    max_length: int = MAX_CHARACTERS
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
        wanted = [kind for kind in FACTORY_OF if self.component in (kind, "both", None)]
        nlp = load_pipeline(self.model, self.gpu_id, [FACTORY_OF[kind] for kind in wanted])
        kinds = {c.name: "relations" if c.extension else "events" for c in find_components(nlp)}
        missing = [FACTORY_OF[kind] for kind in wanted if kind not in kinds.values()]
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
