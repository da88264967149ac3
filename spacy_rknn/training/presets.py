"""Writing a training config from a preset."""

import json
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from ..errors import RknnError
from ..formats.build import blank_pipeline

COMPONENTS = {
    "relations": ["rknn_relations"],
    "events": ["event_pronoun_coref"],
    "both": ["rknn_relations", "event_pronoun_coref"],
}
ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Recipe:
    """How to train on a CPU. `encoder_scale` is a pretrained encoder's share of `learn_rate`."""

    max_epochs: int
    max_words: int
    batch_words: int
    learn_rate: float
    dropout: float
    encoder_scale: float = 1.0

    def on_gpu(self) -> "Recipe":
        return replace(self, max_words=5 * self.max_words, batch_words=3 * self.batch_words)


PRESETS = {
    "finetune": Recipe(20, 700_000, 900, 0.001, 0.15, encoder_scale=0.25),
    "fast": Recipe(40, 3_000_000, 900, 0.002, 0.1),
    "transformer": Recipe(30, 1_300_000, 900, 0.001, 0.05, encoder_scale=0.1),
    "paper": Recipe(60, 3_000_000, 2000, 0.001, 0.5),
}


def render_config(
    component: str,
    preset: str,
    *,
    lang: str = "en",
    encoder: str | None = None,
    vectors: str | None = None,
    gpu: bool = False,
) -> str:
    """A config that `spacy train` runs once it is given `--paths.train` and `--paths.dev`."""
    _check(component, preset, lang, encoder, vectors)
    if preset == "transformer":
        encoder = encoder or (ENGLISH_ENCODER if lang == "en" else MULTILINGUAL_ENCODER)
    environment = Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    environment.filters["value"] = lambda value: json.dumps(value).replace("$", "$$")
    template = files(__package__).joinpath("templates/config.cfg.jinja").read_text("utf8")
    return environment.from_string(template).render(
        pipeline=COMPONENTS[component],
        preset=preset,
        recipe=PRESETS[preset].on_gpu() if gpu else PRESETS[preset],
        lang=lang,
        encoder=_located(encoder),
        vectors=_located(vectors),
        gpu=gpu,
    )


def _check(
    component: str, preset: str, lang: str, encoder: str | None, vectors: str | None
) -> None:
    for option, value, choices in ("component", component, COMPONENTS), ("preset", preset, PRESETS):
        if value not in choices:
            raise RknnError(f"--{option} is one of {', '.join(choices)}, not '{value}'.")
    if encoder is not None and preset != "transformer":
        raise RknnError(f"The {preset} preset takes no --encoder. Use --preset transformer.")
    if vectors is not None and preset not in ("fast", "paper"):
        raise RknnError(f"The {preset} preset takes no --vectors. Use --preset fast or paper.")
    if lang == "en":
        return
    blank_pipeline(lang)
    if preset == "finetune":
        raise RknnError(
            f"The finetune preset starts from the bundled weights, which read English, not "
            f"'{lang}'. Use --preset transformer, with a multilingual encoder, or --preset fast."
        )


def _located(name: str | None) -> str | None:
    """A folder's full path, so that the config works from anywhere; any other name as it is."""
    return Path(name).resolve().as_posix() if name and Path(name).is_dir() else name
