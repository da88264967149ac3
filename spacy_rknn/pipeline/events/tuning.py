"""Choosing the thresholds and the calibration on dev examples."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.training import Example

from ...scoring.calibration import Calibration
from ...scoring.events import score_events
from ...scoring.pronouns import pronoun_counts
from .annotate import Cuts, annotate
from .decode import Prediction

FEWEST_PRONOUNS = 10
# A tie goes to the first.
_LINK_CUTS = (0.5, 0.35, 0.65, 0.2, 0.8, 0.9, 0.96)
_STEM_BONUSES = (0.0, 2.0, 4.0, 6.0, 8.0)
_PRONOUN_CUTS = np.linspace(0.05, 0.7, 66)
_SMOOTHING = 5  # steps on either side, as a small dev set's F1 is jagged


def tune_cuts(examples: Sequence[Example], predictions: Sequence[Prediction], cuts: Cuts) -> Cuts:
    """What the examples do not annotate keeps its value in `cuts`. They end up annotated."""

    def annotated(trial: Cuts) -> Sequence[Example]:
        for eg, prediction in zip(examples, predictions):
            annotate(eg.predicted, prediction, trial)
        return examples

    documents = pronoun_counts(annotated(Cuts(pronoun=0.0)))
    n_gold = sum(document.resolution.gold for document in documents)
    verdicts = [(v.link.score, v.detected, v.resolved) for d in documents for v in d.verdicts]
    if min(n_gold, len(verdicts)) >= FEWEST_PRONOUNS:
        scores, detected, resolved = np.array(verdicts).T
        slope, intercept = Calibration.fit(scores, resolved)
        cuts = cuts._replace(slope=slope, intercept=intercept)
        cuts = cuts._replace(pronoun=_best_cut(cuts.calibrate(scores), detected + resolved, n_gold))

    def conll(trial: Cuts) -> float | None:
        return score_events(annotated(trial))["event_conll_f"]

    def best(trials: Iterable[Cuts]) -> Cuts:
        return max(trials, key=lambda trial: conll(trial) or 0.0)

    if conll(cuts) is not None:
        cuts = best(cuts._replace(link=0.5, stem_bonus=bonus) for bonus in _STEM_BONUSES)
        cuts = best(cuts._replace(link=link) for link in _LINK_CUTS)
    annotated(cuts)
    return cuts


def _best_cut(scores: np.ndarray, credit: np.ndarray, n_gold: float) -> float:
    """The cut with the best mean of detection and resolution F1. `credit` is their sum."""
    kept = scores >= _PRONOUN_CUTS[:, None]
    f = kept @ credit / (kept.sum(1) + n_gold)
    smooth = np.convolve(np.pad(f, _SMOOTHING, "edge"), np.ones(2 * _SMOOTHING + 1), "valid")
    best = _PRONOUN_CUTS[np.isclose(smooth, smooth.max())]
    return round(float(best[len(best) // 2]), 2)
