"""Precision, recall and F1 as counts, which add up over documents."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Counts:
    """Precision is `right / predicted` and recall is `found / gold`.

    `right` and `found` differ only in metrics that give partial credit.
    """

    right: float = 0
    predicted: float = 0
    found: float = 0
    gold: float = 0

    @classmethod
    def of(cls, right: float, predicted: float, gold: float) -> Self:
        return cls(right, predicted, right, gold)

    @classmethod
    def of_sets(cls, predicted: Set[object], gold: Set[object]) -> Self:
        return cls.of(len(predicted & gold), len(predicted), len(gold))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right,
            self.predicted + other.predicted,
            self.found + other.found,
            self.gold + other.gold,
        )

    @property
    def p(self) -> float:
        return self.right / self.predicted if self.predicted else 0.0

    @property
    def r(self) -> float:
        return self.found / self.gold if self.gold else 0.0

    @property
    def f(self) -> float:
        p, r = self.p, self.r
        return 2 * p * r / (p + r) if p + r else 0.0

    def scores(self, prefix: str = "") -> dict[str, float]:
        return {f"{prefix}p": self.p, f"{prefix}r": self.r, f"{prefix}f": self.f}
