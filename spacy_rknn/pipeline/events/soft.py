"""Distillation: teachers' probabilities, kept compactly on a Doc, as a student's targets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor

from ...annotations.words import Words
from ...errors import RknnError
from ...models.shim import Spec
from ...nn.events.batch import ENTITY, EVENT, Targets
from ...nn.events.candidates import with_none
from ...nn.events.network import EventNetwork, Reading, Search
from .decode import find_triggers
from .inputs import EVENT_PRONOUNS, OTHER_PRONOUNS, is_among
from .targets import SOFT_LINKS, blank_targets, set_anaphors, set_clauses, set_linkable

# Shaped like an extension's key, so that slicing or joining Docs drops it.
KEY: Any = ("._.", "spacy_rknn.event_probabilities", None, None)
_LEVELS = 100
_CHOICES = {EVENT: 6, ENTITY: 2}
_CLAUSE_STRIDE = 3  # a clause is kept for every third trigger, and for each likely antecedent

Teachers = Sequence[tuple[EventNetwork, Reading]]


def label_softly(words: Words, teachers: Teachers) -> dict[str, np.ndarray]:
    """The mean of several networks' probabilities for one Doc, to be stored under KEY."""
    device = teachers[0][1].vectors.device

    def mean(parts: list[Tensor]) -> np.ndarray:
        return torch.stack(parts).mean(0).cpu().numpy()

    triggers = mean([reading.triggers.exp() for _, reading in teachers])
    tags = mean([reading.tags.softmax(1) for _, reading in teachers]).argmax(1)
    starts = find_triggers(triggers)[:, 0].copy()
    kept = torch.from_numpy(starts).to(device)
    links = mean([with_none(net.score_links(r, kept)[0]).exp() for net, r in teachers])
    steps, shares = _likeliest(np.pad(links[:, 1:], ((0, 0), (0, SOFT_LINKS))), SOFT_LINKS)
    earlier = starts[(np.arange(len(starts))[:, None] - steps - 1).clip(min=0)]

    anaphors = np.flatnonzero(is_among(words, EVENT_PRONOUNS + OTHER_PRONOUNS))
    rows = torch.from_numpy(anaphors).to(device)
    choices = mean([with_none(net.score_pronouns(r, rows).flatten(1)).exp() for net, r in teachers])
    best = {kind: _likeliest(choices[:, 1 + kind :: 2], n) for kind, n in _CHOICES.items()}

    likely = (anaphors[:, None] - best[EVENT][0] - 1)[best[EVENT][1] > _LEVELS // 10]
    heads = np.union1d(likely, starts[::_CLAUSE_STRIDE])
    rows = torch.from_numpy(heads).to(device)
    sides = mean([net.score_clauses(r, rows).exp() for net, r in teachers]).argmax(2)
    return {
        "tags": tags.astype(np.uint8),
        "triggers": _quantise(triggers[:, 1:].T),
        "link_distances": ((starts[:, None] - earlier) * (shares > 0)).astype(np.int16),
        "link_shares": shares,
        "link_gaps": np.diff(starts, prepend=0).astype(np.uint16),
        "antecedent_steps": np.hstack([best[kind][0] for kind in _CHOICES]).astype(np.uint16),
        "antecedent_shares": np.hstack([best[kind][1] for kind in _CHOICES]),
        "clause_gaps": np.diff(heads, prepend=0).astype(np.uint16),
        "clause_sides": sides.astype(np.uint8),
    }


def soft_targets(words: Words, reference: Doc, settings: Spec, search: Search) -> Targets:
    stored: dict[str, Any] = reference.user_data[KEY]
    if stored["triggers"].shape != (settings["max_width"], len(words)):
        raise RknnError(
            f"The teachers read {reference.text[:40]!r}... with another tokenizer or max_width "
            "than this pipeline's. Label the text again."
        )
    targets = blank_targets(words, settings, search)
    targets.soft[:], targets.tags = True, stored["tags"]
    targets.triggers[:] = _with_rest(stored["triggers"].T / _LEVELS)

    starts = np.cumsum(stored["link_gaps"], dtype=np.int64)
    targets.clusters[starts] = 1
    targets.link_distances[starts] = stored["link_distances"]
    targets.link_shares[starts] = stored["link_shares"] / _LEVELS
    set_linkable(targets, np.ones(len(words), bool), search)

    anaphors = np.flatnonzero(is_among(words, EVENT_PRONOUNS + OTHER_PRONOUNS))
    steps, reach = stored["antecedent_steps"].astype(np.int64), search.pronoun_reach
    columns = 2 * steps.clip(max=reach - 1) + np.repeat(list(_CHOICES), list(_CHOICES.values()))
    choices = np.zeros((len(anaphors), 2 * reach))
    np.add.at(choices, (np.arange(len(anaphors))[:, None], columns), stored["antecedent_shares"])
    set_anaphors(targets, words, anaphors, _with_rest(choices / _LEVELS).astype(np.float16))

    heads = np.cumsum(stored["clause_gaps"], dtype=np.int64)
    set_clauses(targets, words, heads, stored["clause_sides"].astype(np.int64))
    return targets


def _likeliest(probabilities: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` best columns, and their shares, raised to keep the row's total."""
    columns = np.argsort(-probabilities, axis=1)[:, :count]
    top = np.take_along_axis(probabilities, columns, axis=1)
    shares = _quantise(top * (probabilities.sum(1) / top.sum(1).clip(min=1e-9))[:, None])
    return columns * (shares > 0), shares


def _quantise(probabilities: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray((probabilities * _LEVELS).round(), np.uint8)


def _with_rest(probabilities: np.ndarray) -> np.ndarray:
    return np.hstack([(1 - probabilities.sum(1, keepdims=True)).clip(min=0), probabilities])
