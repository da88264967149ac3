"""Chaining a PyTorch head to any tok2vec."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import ArgsKwargs, Floats1d, Floats2d
from torch import Tensor, nn

from .shim import NetworkShim, Spec


@dataclass
class Lesson:
    """One training batch.

    `rows` picks the head's words from the tokens of all `docs`, end to end. `targets` is what the
    head's `forward(vectors, targets)` takes, or None if there is nothing to learn.
    """

    docs: list[Doc]
    rows: np.ndarray
    targets: Any


HeadedModel = Model[Lesson, Floats1d]


class HeadShim(NetworkShim):
    settings: Spec


def build_headed(
    name: str,
    tok2vec: Model[list[Doc], list[Floats2d]],
    build: Callable[[Spec], nn.Module],
    settings: Spec,
    *,
    learn_rate_scale: float,
    mixed_precision: bool,
) -> HeadedModel:
    """A model whose output is the head's losses. Prediction calls the head's own methods.

    `settings` are the config's choices that decide what the weights mean. The pipe adds the
    sizes that depend on the corpus, and gives the whole to `build`.
    """
    shim = HeadShim(build, learn_rate_scale=learn_rate_scale, mixed_precision=mixed_precision)
    shim.settings = settings
    return Model(
        name,
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[shim],
        attrs={"dropout_rate": 0.0},
    )


def _forward(
    model: HeadedModel, lesson: Lesson, is_train: bool
) -> tuple[Floats1d, Callable[[Floats1d], Any]]:
    shim: Any = model.shims[0]
    vectors, backprop_tok2vec = model.get_ref("tok2vec")(lesson.docs, is_train)
    if lesson.targets is None:
        # A shared encoder steps only once every listener has given it a gradient.
        zeros = [model.ops.xp.zeros_like(v) for v in vectors]
        return model.ops.alloc1f(1), lambda _: backprop_tok2vec(zeros)
    filled = model.ops.xp.concatenate([v for v in vectors if len(v)])
    tokens: Tensor = xp2torch(filled, device=shim.device).float().requires_grad_(is_train)
    if is_train:
        shim.set_dropout(model.attrs["dropout_rate"])
    inputs = (tokens[shim.tensors(lesson.rows)], shim.tensors(lesson.targets))
    losses, backprop_head = shim(ArgsKwargs(inputs, {}), is_train)

    def backprop(d_losses: Floats1d) -> Any:
        backprop_head(d_losses)
        gradient = torch.zeros_like(tokens) if tokens.grad is None else tokens.grad
        parts = gradient.split([len(v) for v in vectors])
        return backprop_tok2vec(
            [torch2xp(d, ops=model.ops) if len(v) else v for d, v in zip(parts, vectors)]
        )

    return torch2xp(losses.detach(), ops=model.ops), backprop  # type: ignore[return-value]
