"""The event scorer. docs/scoring.md defines each score."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import store
from ..annotations.records import Coverage, Offsets
from .coreference import Overlap, coreference_scores, overlap
from .counts import Counts
from .matching import match_overlapping
from .pronouns import pronoun_counts

MAX_TRIGGER_WORDS = 3
METRICS = ("muc", "b3", "ceafe", "blanc", "conll", "avg")
KEYS = (
    *(f"event_{group}_{k}" for group in ("trigger", "pronoun", "pronoun_detection") for k in "prf"),
    *(f"event_{metric}_f{suffix}" for suffix in ("", "_singletons") for metric in METRICS),
    "event_clause_f",
)


def make_event_scorer() -> Callable[..., dict[str, Any]]:
    return score_events


def score_events(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Each group is scored where its gold is complete, and is None if that is nowhere."""
    examples = list(examples)
    scores = _mention_scores(examples) | _pronoun_scores(examples)
    return dict.fromkeys(KEYS) | scores


def _pronoun_scores(examples: Sequence[Example]) -> dict[str, Any]:
    documents = pronoun_counts(examples)
    if not documents:
        return {}
    clauses = [v.clause_f for d in documents for v in d.verdicts if v.clause_f is not None]
    return {
        **sum((d.resolution for d in documents), Counts()).scores("event_pronoun_"),
        **sum((d.detection for d in documents), Counts()).scores("event_pronoun_detection_"),
        "event_clause_f": fmean(clauses) if clauses else None,
    }


def _mention_scores(examples: Sequence[Example]) -> dict[str, Any]:
    triggers = []
    tables: dict[str, list[Overlap]] = {"": [], "_singletons": []}
    for eg in examples:
        mentions = _complete(store.EVENT_MENTIONS, eg.reference)
        clusters = _complete(store.EVENT_CLUSTERS, eg.reference)
        if mentions is None and clusters is None:
            continue
        alignment = _Alignment(eg)
        if mentions is not None:
            triggers.append(alignment.triggers(mentions))
        if clusters is not None:
            tables[""].append(alignment.clusters([clusters], smallest=2))
        if mentions is not None and clusters is not None:
            tables["_singletons"].append(alignment.clusters([mentions, clusters], smallest=1))
    scores = sum(triggers, Counts()).scores("event_trigger_") if triggers else {}
    for suffix, found in tables.items():
        if found:
            scores |= {f"event_{k}_f{suffix}": f for k, f in coreference_scores(found).items()}
    return scores


def _complete(layer: store.Layer[Any], doc: Doc) -> Coverage | None:
    coverage = layer.coverage(doc)
    return coverage if coverage is not None and coverage.complete else None


class _Alignment:
    """An example's two sides, each as clusters that hold every mention, lone ones included."""

    def __init__(self, eg: Example) -> None:
        self._text = eg.reference.text
        self._sides = _partition(eg.reference), _partition(eg.predicted)

    def triggers(self, coverage: Coverage) -> Counts:
        gold, predicted = map(_members, self._within([coverage]))
        return Counts.of(len(self._match(predicted, gold)), len(predicted), len(gold))

    def clusters(self, coverages: Sequence[Coverage], smallest: int) -> Overlap:
        gold, predicted = self._within(coverages)
        matches = self._match(_members(predicted), _members(gold))
        return overlap(
            (c for c in gold if len(c) >= smallest),
            ([matches.get(m, ("spurious", m)) for m in c] for c in predicted if len(c) >= smallest),
        )

    def _within(self, coverages: Sequence[Coverage]) -> list[list[list[Offsets]]]:
        return [
            [[m for m in cluster if all(c.covers(*m) for c in coverages)] for cluster in side]
            for side in self._sides
        ]

    def _match(self, predicted: set[Offsets], gold: set[Offsets]) -> dict[Offsets, Offsets]:
        short = {m for m in predicted if len(self._text[slice(*m)].split()) <= MAX_TRIGGER_WORDS}
        return match_overlapping(short, gold)


def _partition(doc: Doc) -> list[Sequence[Offsets]]:
    clusters = store.EVENT_CLUSTERS.read(doc) or ()
    lone = {(m.start, m.end) for m in store.EVENT_MENTIONS.read(doc) or ()} - _members(clusters)
    return [*clusters, *([mention] for mention in sorted(lone))]


def _members(clusters: Iterable[Iterable[Offsets]]) -> set[Offsets]:
    return {mention for cluster in clusters for mention in cluster}
