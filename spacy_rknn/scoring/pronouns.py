"""Which predicted event pronouns are right. docs/scoring.md defines each score."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import store
from ..annotations.records import Offsets, PronounLink
from ..annotations.words import split_words
from .counts import Counts
from .matching import match_overlapping


class LinkVerdict(NamedTuple):
    """One predicted link. `clause_f` is None unless it is right and the gold gives a clause."""

    link: PronounLink
    detected: bool
    resolved: bool
    clause_f: float | None


class PronounCounts(NamedTuple):
    """One document's counts, with the verdicts behind them."""

    detection: Counts
    resolution: Counts
    verdicts: list[LinkVerdict]


class LinkPrecision(NamedTuple):
    precision: float | None
    links: int


def pronoun_counts(examples: Iterable[Example]) -> list[PronounCounts]:
    """An item for each example whose event pronouns are completely annotated."""
    return [counts for eg in examples if (counts := _count(eg)) is not None]


def score_links(examples: Iterable[Example], min_score: float) -> LinkPrecision:
    """How many links score `min_score` or more, and the share of them that is right."""
    verdicts = (verdict for counts in pronoun_counts(examples) for verdict in counts.verdicts)
    right = [verdict.resolved for verdict in verdicts if verdict.link.score >= min_score]
    return LinkPrecision(sum(right) / len(right) if right else None, len(right))


def bootstrap_interval(
    counts: Sequence[Counts], *, level: float = 0.95, samples: int = 2000, seed: int = 0
) -> tuple[float, float] | None:
    """The percentile interval of micro F1 when documents are drawn with replacement.

    counts: one per document. With fewer than two there is no interval.
    """
    if len(counts) < 2:
        return None
    table = np.array([astuple(document) for document in counts], dtype=float)
    random = np.random.default_rng(seed)
    draws = (random.integers(len(table), size=len(table)) for _ in range(samples))
    scores = [Counts(*table[draw].sum(axis=0)).f for draw in draws]
    low, high = np.quantile(scores, [(1 - level) / 2, (1 + level) / 2]).tolist()
    return low, high


class _Antecedents:
    """What each pronoun of a reference may be linked to."""

    def __init__(self, doc: Doc, links: Sequence[PronounLink]) -> None:
        mentions = store.EVENT_MENTIONS.read(doc) or ()
        self._text = doc.text
        self._extents = {(m.start, m.end): m.extent for m in mentions}
        self._pronouns = {(m.start, m.end) for m in mentions if m.label == "pronoun"}
        self._pronouns.update(link.pronoun for link in links)
        self._clusters = {m: c for c in store.EVENT_CLUSTERS.read(doc) or () for m in c}

    def find(self, gold: PronounLink, predicted: Offsets) -> tuple[bool, Offsets | None]:
        """Whether `predicted` is an antecedent of the gold pronoun, and that one's clause."""
        for trigger in self._candidates(gold):
            if self._holds(predicted, trigger):
                clause = gold.clause if trigger == gold.antecedent else None
                return True, self._extents.get(trigger) or clause
        return False, None

    def _candidates(self, gold: PronounLink) -> Iterator[Offsets]:
        yield gold.antecedent
        for mention in sorted(self._clusters.get(gold.pronoun, ()), reverse=True):
            if mention < gold.pronoun and mention not in self._pronouns:
                yield mention

    def _holds(self, predicted: Offsets, trigger: Offsets) -> bool:
        """A gold trigger of several words does not say which is its head, so any one will do."""
        words = re.compile(r"\S+").finditer(self._text, *trigger)
        return any(predicted[0] <= word.start() and word.end() <= predicted[1] for word in words)


def _count(eg: Example) -> PronounCounts | None:
    coverage = store.EVENT_PRONOUNS.coverage(eg.reference)
    if coverage is None or not coverage.complete:
        return None
    all_gold, all_predicted = (store.EVENT_PRONOUNS.read(doc) or () for doc in (eg.y, eg.x))
    gold = {link.pronoun: link for link in all_gold if coverage.covers(*link.pronoun)}
    links = [link for link in all_predicted if coverage.covers(*link.pronoun)]
    verdicts = []
    if links:
        matches = match_overlapping({link.pronoun for link in links}, gold.keys())
        antecedents, words = _Antecedents(eg.reference, all_gold), split_words(eg.reference)
        for link in sorted(links, key=lambda link: -link.score):
            match = matches.pop(link.pronoun, None)
            right, clause = (
                antecedents.find(gold[match], link.antecedent) if match else (False, None)
            )
            clause_f = clause and _token_f(words.locate(np.array([link.clause, clause])))
            verdicts.append(LinkVerdict(link, match is not None, right, clause_f))
    return PronounCounts(
        Counts.of(sum(v.detected for v in verdicts), len(links), len(gold)),
        Counts.of(sum(v.resolved for v in verdicts), len(links), len(gold)),
        verdicts,
    )


def _token_f(ranges: np.ndarray) -> float:
    predicted, gold = (set(range(*bounds)) for bounds in ranges)
    return Counts.of_sets(predicted, gold).f
