"""Applying the thresholds to a prediction, and writing it on a Doc."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ...annotations import store
from ...annotations.records import EventMention, PronounLink
from ...scoring.calibration import Calibration
from .decode import Place, Prediction, TriggerLink
from .gold import PRONOUN_LABEL


class Cuts(NamedTuple):
    pronoun: float
    link: float = 0.5
    slope: float = 1.0
    intercept: float = 0.0
    stem_bonus: float = 0.0  # added to the log odds of a link between triggers with one stem

    def calibrate(self, scores: np.ndarray) -> np.ndarray:
        """The chance that a pronoun's link is right."""
        return Calibration(self.slope, self.intercept)(scores)


def _choose_links(links: list[TriggerLink], cuts: Cuts) -> dict[Place, Place]:
    """A network that learned from a few topics trusts a repeated word too little in others."""
    least = math.log(cuts.link / (1 - cuts.link))
    ranked = sorted((link.odds + cuts.stem_bonus * link.alike, link) for link in links)
    return {link.trigger: link.antecedent for odds, link in ranked if odds > least}


def annotate(doc: Doc, prediction: Prediction, cuts: Cuts) -> None:
    offsets = prediction.words.offsets
    scores = cuts.calibrate(np.array([r.score for r in prediction.resolutions])).tolist()
    resolved = [(r, s) for r, s in zip(prediction.resolutions, scores) if s >= cuts.pronoun]
    parents = _choose_links(prediction.links, cuts)
    labels = dict.fromkeys(prediction.triggers, "")
    for resolution, _ in resolved:
        pronoun = (resolution.pronoun, resolution.pronoun + 1)
        parents[pronoun] = resolution.antecedent
        labels.update({resolution.antecedent: "", pronoun: PRONOUN_LABEL})
    roots: dict[Place, Place] = {}
    clusters = defaultdict(list)
    for place in sorted(labels):
        roots[place] = roots[parents[place]] if place in parents else place
        clusters[roots[place]].append(offsets(*place))
    mentions = (EventMention(*offsets(*place), labels[place]) for place in roots)
    links = (
        PronounLink(
            offsets(r.pronoun, r.pronoun + 1), offsets(*r.antecedent), offsets(*r.clause), score
        )
        for r, score in resolved
    )
    store.EVENT_MENTIONS.write(doc, tuple(mentions), predicted=True)
    shared = tuple(tuple(cluster) for cluster in clusters.values() if len(cluster) > 1)
    store.EVENT_CLUSTERS.write(doc, shared, predicted=True)
    store.EVENT_PRONOUNS.write(doc, tuple(links), predicted=True)
