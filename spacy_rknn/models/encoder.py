"""A pretrained transformer as a tok2vec layer.

Unlike spacy-transformers' layers it cuts windows by word pieces, so that none is dropped, gives
the same vectors whatever the white space or the batch, and leaves nothing on the Doc.
"""

import json
from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, torch2xp
from thinc.types import ArgsKwargs, Floats2d

from ..annotations.words import N_SHAPES
from ..errors import RknnError
from ..nn.encoder import PieceEncoder
from . import bundle
from .encoder_shim import EncoderShim
from .shim import Spec


@registry.architectures("spacy-rknn.Encoder.v1")
def build_encoder(
    name: str,
    window: int = 512,
    overlap: int = 96,
    freeze_embeddings: bool = True,
    learn_rate_scale: float = 0.15,
    mixed_precision: bool = True,
    int8: bool = True,
) -> Model[list[Doc], list[Floats2d]]:
    """`name` is "bundled:relations", "bundled:events", or a Hugging Face model or folder.

    It is read only by `initialize`; a saved pipeline holds the whole encoder. `int8` applies
    to prediction on a CPU, and `mixed_precision` to training on hardware with bfloat16.
    """
    if not 0 <= overlap <= window // 2 or window < 16:
        raise RknnError(
            f"The encoder's window ({window}) must be 16 or more, and its overlap ({overlap}) "
            "between 0 and half of that."
        )
    shim = EncoderShim(_build, learn_rate_scale=learn_rate_scale, mixed_precision=mixed_precision)
    shim.source, shim.freeze_embeddings = name, freeze_embeddings
    shim.window, shim.overlap, shim.int8 = window, overlap, int8
    return Model(
        "rknn_encoder",
        _forward,
        init=_init,
        shims=[shim],
        dims={"nO": None},
        attrs={"dropout_rate": 0.0},
    )


def encoder_source(tok2vec: Model) -> str | None:
    """The `name` that one of our encoders was given; None for any other layer."""
    return next((s.source for s in tok2vec.shims if isinstance(s, EncoderShim)), None)


def _init(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    shim: Any = model.shims[0]
    if shim.source.startswith(bundle.ENCODER_PREFIX):
        if X:
            bundle.require_english(X[0].lang_)
        name = shim.source.removeprefix(bundle.ENCODER_PREFIX)
        if name not in ("relations", "events"):
            raise RknnError(
                f"There is no encoder '{shim.source}'. Use 'bundled:relations' or 'bundled:events'."
            )
        shim.create(*bundle.read_encoder(name))
    else:
        shim.adopt(*_download(shim.source))
    model.set_dim("nO", shim.width)


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    shim: Any = model.shims[0]
    if not shim.has_weights:
        raise RknnError(f"The encoder '{shim.source}' has no weights yet. Call nlp.initialize().")
    window = min(shim.window, shim.spec["max_length"])
    pieces = shim.tensors(shim.cutter(docs, window, min(shim.overlap, window // 2)))
    if is_train:
        shim.set_dropout(model.attrs["dropout_rate"])
    vectors, backprop_network = shim(ArgsKwargs((pieces,), {}), is_train)

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        backprop_network(model.ops.xp.concatenate(d_vectors))
        return []

    parts = vectors.detach().split([len(doc) for doc in docs])
    return [torch2xp(part, ops=model.ops) for part in parts], backprop  # type: ignore[misc]


def _build(spec: Spec) -> PieceEncoder:
    from transformers import AutoConfig, AutoModel

    return _wrap(AutoModel.from_config(AutoConfig.for_model(**spec["config"])))


def _wrap(transformer: Any) -> PieceEncoder:
    if getattr(transformer, "pooler", None) is not None:
        transformer.pooler = None
    return PieceEncoder(transformer.float(), N_SHAPES)


def _download(name: str) -> tuple[Spec, PieceEncoder]:
    from transformers import AutoModel, AutoTokenizer

    try:
        tokenizer, transformer = (
            AutoTokenizer.from_pretrained(name),
            AutoModel.from_pretrained(name),
        )
        tokenizer_json = tokenizer.backend_tokenizer.to_str()
    except (OSError, ValueError, AttributeError) as error:
        raise RknnError(
            f"Cannot load the encoder '{name}'. Give a Hugging Face model's name or folder, with a "
            f"fast tokenizer. The cause: {error}"
        ) from error
    config = json.loads(transformer.config.to_json_string(use_diff=False))
    config.pop("_name_or_path", None)
    positions = getattr(transformer.config, "max_position_embeddings", 512)
    # RoBERTa's table of positions starts with two rows that it never uses.
    max_length = positions - 2 if positions % 8 == 2 else positions
    spec = {"config": config, "tokenizer": tokenizer_json, "max_length": max_length}
    return spec, _wrap(transformer)
