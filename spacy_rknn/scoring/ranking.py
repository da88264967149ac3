"""Measures of scored predictions that need no threshold, or that choose one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Bin(NamedTuple):
    """The predictions scored from `low` up to `high`. An empty bin has no mean and no share."""

    low: float
    high: float
    size: int
    mean_score: float | None
    share_right: float | None


class Ranking:
    """Predictions, best first, with running totals at each score where a threshold could cut.

    n_gold: how many there were to find. known: which right ones precision leaves out.
    """

    def __init__(
        self,
        scores: Sequence[float],
        right: Sequence[bool],
        n_gold: int,
        known: Sequence[bool] = (),
    ) -> None:
        order = np.argsort(np.negative(scores), kind="stable")
        self._scores = np.asarray(scores, dtype=float)[order]
        self._right = np.asarray(right, dtype=bool)[order]
        cuts = np.flatnonzero(np.diff(self._scores, append=-np.inf))
        self._cut_scores = self._scores[cuts]
        self._kept = cuts + 1
        self._found = np.cumsum(self._right)[cuts]
        self._known = np.cumsum(np.asarray(known)[order])[cuts] if len(known) else 0
        self._n_gold = n_gold

    def auc(self) -> float:
        """The area under precision against recall, by trapezoids, from recall 0."""
        if not self._right.any():
            return 0.0
        precision = (self._found - self._known) / np.maximum(self._kept - self._known, 1)
        heights = (precision + np.append(precision[0], precision[:-1])) / 2
        return float(np.diff(self._found, prepend=0) @ heights / self._n_gold)

    def best_threshold(self) -> float | None:
        """Half-way between the scores on either side of the best F1; None if nothing is right.

        Nothing is known below the lowest score, so the threshold never goes under it.
        """
        if not self._right.any():
            return None
        best = int(np.argmax(self._found / (self._kept + self._n_gold)))
        return float(self._cut_scores[best : best + 2].mean())

    def calibration(self, bins: int = 10) -> list[Bin]:
        """The share right in each of `bins` equal ranges of score. The last one includes 1."""
        edges = np.arange(bins + 1) / bins
        places = np.searchsorted(edges[1:-1], self._scores, side="right")
        sizes, totals, right = (
            np.bincount(places, weights, bins).tolist()
            for weights in (None, self._scores, self._right)
        )
        return [
            Bin(
                i / bins, (i + 1) / bins, n, *((totals[i] / n, right[i] / n) if n else (None, None))
            )
            for i, n in enumerate(sizes)
        ]
