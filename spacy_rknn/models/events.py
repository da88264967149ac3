"""The registered architecture of `event_pronoun_coref`."""

from functools import partial

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import RknnError
from ..nn.events.batch import FEATURES
from ..nn.events.candidates import READERS
from ..nn.events.network import EventNetwork, Search
from .headed import HeadedModel, build_headed
from .shim import Spec


@registry.architectures("spacy-rknn.EventCoref.v1")
def build_event_coref(
    tok2vec: Model[list[Doc], list[Floats2d]],
    width: int = 192,
    reader: str = "none",
    character_width: int = 0,
    max_width: int = 3,
    attention: bool = True,
    features: list[str] | None = None,
    keep_ratio: float = 0.3,
    max_antecedents: int = 48,
    pronoun_reach: int = 128,
    verb_filter: bool = True,
    negative_ratio: float | None = None,
    learn_rate_scale: float = 1.0,
    mixed_precision: bool = True,
) -> HeadedModel:
    """The defaults are the bundled model's. docs/events.md explains each, and gives the paper's."""
    features = list(features or ())
    rules = {
        f"width must be even and positive, not {width}": width > 0 and width % 2 == 0,
        f"reader must be 'none', 'bilstm' or 'rnn', not {reader!r}": reader in ("none", *READERS),
        f"character_width must be 0 or more, not {character_width}": character_width >= 0,
        f"features must be among {', '.join(FEATURES)}, not {features}": (
            set(features) <= set(FEATURES)
        ),
        f"keep_ratio must be above 0 and at most 1, not {keep_ratio}": 0 < keep_ratio <= 1,
        "max_width, max_antecedents and pronoun_reach must be 1 or more": (
            min(max_width, max_antecedents, pronoun_reach) >= 1
        ),
        f"negative_ratio must be positive, or null for no sampling, not {negative_ratio}": (
            negative_ratio is None or negative_ratio > 0
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            raise RknnError(f"spacy-rknn.EventCoref.v1: {rule}.")
    search = Search(keep_ratio, max_antecedents, pronoun_reach, verb_filter, negative_ratio)
    settings = {
        "width": width,
        "reader": reader,
        "character_width": character_width,
        "max_width": max_width,
        "attention": attention,
        "features": [name for name in FEATURES if name in features],
    }
    return build_headed(
        "event_coref",
        tok2vec,
        partial(_build, search),
        settings,
        learn_rate_scale=learn_rate_scale,
        mixed_precision=mixed_precision,
    )


def _build(search: Search, spec: Spec) -> EventNetwork:
    return EventNetwork(search, spec["input_width"], **spec["settings"])
