"""Platt scaling: turning a network's scores into the chance of being right."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_PRIOR = 1.0  # pulls a fit towards no change
_EDGE = 1e-7


class Calibration(NamedTuple):
    """A straight line through the log odds. The default changes nothing."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, scores: ArrayLike) -> np.ndarray:
        return _sigmoid(self.slope * _logit(scores) + self.intercept)

    def inverse(self) -> "Calibration":
        return Calibration(1 / self.slope, -self.intercept / self.slope)

    @classmethod
    def fit(cls, scores: ArrayLike, right: ArrayLike) -> "Calibration":
        """A logistic regression of `right` on the scores' log odds. It keeps their order."""
        odds = _logit(scores)
        inputs = np.stack([odds, np.ones_like(odds)], axis=1)
        unchanged = np.array(cls())
        weights = unchanged.copy()
        # A bound on the curvature, unlike Newton's own, never overshoots.
        step = np.linalg.inv(inputs.T @ inputs / 4 + _PRIOR * np.eye(2))
        for _ in range(500):
            errors = _sigmoid(inputs @ weights) - np.asarray(right)
            weights -= step @ (inputs.T @ errors + _PRIOR * (weights - unchanged))
        return cls(max(float(weights[0]), 0.05), float(weights[1]))


def _logit(scores: ArrayLike) -> np.ndarray:
    inside = np.clip(np.asarray(scores, float), _EDGE, 1 - _EDGE)
    return np.log(inside / (1 - inside))


def _sigmoid(odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -odds))
