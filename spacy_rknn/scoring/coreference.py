"""The coreference metrics of the CoNLL reference scorer, version 8.01.

Each takes one document's `Overlap` and returns counts, to be summed over the corpus.
"""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from math import comb
from typing import NamedTuple

import numpy as np

from .counts import Counts

Clusters = Iterable[Iterable[Hashable]]


class Overlap(NamedTuple):
    """The clusters' sizes, and how many mentions each (gold, predicted) pair of them shares."""

    gold: Counter[int]
    predicted: Counter[int]
    shared: Counter[tuple[int, int]]


def overlap(gold: Clusters, predicted: Clusters) -> Overlap:
    """A mention that one side repeats belongs to the first cluster that holds it."""
    in_gold, in_predicted = _owners(gold), _owners(predicted)
    shared = Counter((g, in_predicted[m]) for m, g in in_gold.items() if m in in_predicted)
    return Overlap(Counter(in_gold.values()), Counter(in_predicted.values()), shared)


def muc(table: Overlap) -> Counts:
    """The links needed to join each cluster (Vilain et al., 1995)."""
    gold, predicted, shared = (sizes.total() - len(sizes) for sizes in table)
    return Counts.of(shared, predicted, gold)


def b_cubed(table: Overlap) -> Counts:
    """For each mention, the share of its cluster that is right (Bagga and Baldwin, 1998)."""
    right = sum(n * n / table.predicted[p] for (_, p), n in table.shared.items())
    found = sum(n * n / table.gold[g] for (g, _), n in table.shared.items())
    return Counts(right, table.predicted.total(), found, table.gold.total())


def ceaf_e(table: Overlap) -> Counts:
    """The Dice similarity of clusters under their best one-to-one alignment (Luo, 2005)."""
    gold_rivals = Counter(g for g, _ in table.shared)
    predicted_rivals = Counter(p for _, p in table.shared)
    total, contested = 0.0, {}
    for (g, p), n in table.shared.items():
        similarity = 2 * n / (table.gold[g] + table.predicted[p])
        if gold_rivals[g] == predicted_rivals[p] == 1:
            total += similarity
        else:
            contested[g, p] = similarity
    return Counts.of(total + _best_alignment(contested), len(table.predicted), len(table.gold))


@dataclass(frozen=True)
class Blanc:
    """The mean over two kinds of mention pair, leaving out a kind that the gold lacks."""

    together: Counts = Counts()
    apart: Counts = Counts()

    def __add__(self, other: "Blanc") -> "Blanc":
        return Blanc(self.together + other.together, self.apart + other.apart)

    def scores(self) -> dict[str, float]:
        kinds = [kind.scores() for kind in (self.together, self.apart) if kind.gold]
        return {key: sum(kind[key] for kind in kinds) / max(len(kinds), 1) for key in "prf"}


def blanc(table: Overlap) -> Blanc:
    """Pairs of mentions in one cluster, and pairs in two (Luo et al., 2014)."""
    by_gold: Counter[int] = Counter()
    by_predicted: Counter[int] = Counter()
    for (g, p), n in table.shared.items():
        by_gold[g] += n
        by_predicted[p] += n
    gold, predicted, both = (_pairs_within(sizes) for sizes in table)
    all_gold, all_predicted, all_shared = (comb(sizes.total(), 2) for sizes in table)
    neither = all_shared - _pairs_within(by_gold) - _pairs_within(by_predicted) + both
    return Blanc(
        Counts.of(both, predicted, gold),
        Counts.of(neither, all_predicted - predicted, all_gold - gold),
    )


def coreference_scores(tables: list[Overlap]) -> dict[str, float]:
    """A corpus's F1 by each metric. `conll` is the mean of the first three, `avg` of all four."""
    scores = {
        name: sum(map(metric, tables), Counts()).f
        for name, metric in (("muc", muc), ("b3", b_cubed), ("ceafe", ceaf_e))
    }
    three = sum(scores.values())
    fourth = sum(map(blanc, tables), Blanc()).scores()["f"]
    return {**scores, "blanc": fourth, "conll": three / 3, "avg": (three + fourth) / 4}


def _owners(clusters: Clusters) -> dict[Hashable, int]:
    owners: dict[Hashable, int] = {}
    for number, cluster in enumerate(clusters):
        for mention in cluster:
            owners.setdefault(mention, number)
    return owners


def _pairs_within(sizes: Counter) -> int:
    return sum(comb(n, 2) for n in sizes.values())


def _best_alignment(similarities: dict[tuple[int, int], float]) -> float:
    if not similarities:
        return 0.0
    from scipy.optimize import linear_sum_assignment  # slow to import

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in zip(*similarities))
    matrix = np.zeros((rows.max() + 1, columns.max() + 1))
    matrix[rows, columns] = list(similarities.values())
    return float(matrix[linear_sum_assignment(matrix, maximize=True)].sum())
