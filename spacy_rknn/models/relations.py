"""The registered relation architecture."""

from dataclasses import asdict

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.types import Floats2d

from ..annotations.words import N_SHAPES
from ..errors import RknnError
from ..nn.relations.network import RelationNetwork
from ..nn.relations.readers import READERS
from ..nn.relations.settings import Settings
from .headed import HeadedModel, build_headed
from .shim import Spec


@registry.architectures("spacy-rknn.RKNN.v1")
def build_rknn(
    tok2vec: Model[list[Doc], list[Floats2d]],
    reader: str | None = "transformer",
    reader_width: int = 96,
    reader_depth: int = 1,
    reader_heads: int = 4,
    entity_id_width: int = 16,
    semantic_memory: bool = True,
    entity_memory: bool = True,
    reasoner: bool = True,
    average_messages: bool = True,
    residual: bool = True,
    pair_width: int = 160,
    pair_context: bool = True,
    pair_depth: int = 2,
    multilabel: bool = True,
    flat: bool = False,
    learn_rate_scale: float = 1.0,
    mixed_precision: bool = True,
) -> HeadedModel:
    """RK-NN over any tok2vec. The defaults are those of the bundled weights."""
    if flat:  # one step leaves nothing to remember
        semantic_memory = entity_memory = False
    settings = Settings(
        reader=reader,
        reader_width=reader_width,
        reader_depth=reader_depth,
        reader_heads=reader_heads,
        entity_id_width=entity_id_width,
        semantic_memory=semantic_memory,
        entity_memory=entity_memory,
        reasoner=reasoner and entity_memory,  # it reasons over the entity memory
        average_messages=average_messages,
        residual=residual,
        pair_width=pair_width,
        pair_context=pair_context,
        pair_depth=pair_depth,
        multilabel=multilabel,
        flat=flat,
    )
    _check(settings)
    return build_headed(
        "rknn",
        tok2vec,
        _build,
        asdict(settings),
        learn_rate_scale=learn_rate_scale,
        mixed_precision=mixed_precision,
    )


def _check(settings: Settings) -> None:
    if settings.reader not in READERS and not (settings.reader is None and settings.residual):
        raise RknnError(
            f"reader must be one of {', '.join(READERS)}, or null with residual = true; "
            f"not {settings.reader!r}."
        )
    for name in ("reader_width", "reader_depth", "reader_heads", "entity_id_width", "pair_width"):
        if getattr(settings, name) < 1:
            raise RknnError(f"{name} must be 1 or more, not {getattr(settings, name)}.")
    heads = settings.reader_heads if settings.reader == "transformer" else 1
    if settings.reader_width % 2 or settings.reader_width % heads:
        raise RknnError(
            f"reader_width ({settings.reader_width}) must be even and a multiple of reader_heads."
        )


def _build(spec: Spec) -> RelationNetwork:
    return RelationNetwork(
        Settings(**spec["settings"]),
        spec["input_width"],
        N_SHAPES,
        spec["n_types"],
        spec["undirected"],
        spec["reflexive"],
    )
