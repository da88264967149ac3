"""The relation scorer. docs/scoring.md defines each score."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import store
from ..annotations.records import Fact, Graph, Offsets
from ..annotations.words import split_words
from .calibration import Calibration
from .coreference import b_cubed, overlap
from .counts import Counts
from .facts import Gold, NamedTriple, Scope, Verdicts
from .ranking import Bin, Ranking

Judged = Sequence[tuple[Gold, Verdicts]]

FEWEST_TO_CALIBRATE = 30  # right facts, and wrong ones

KEYS = (
    *(f"rel_{group}{k}" for group in ("", "pair_", "intra_", "inter_", "mention_") for k in "prf"),
    *("rel_auc", "rel_ign_f", "rel_ign_auc", "rel_grouping_b3"),
    *("rel_evidence_f", "rel_evidence_rule_f", "rel_per_type"),
)


def make_relation_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations


def score_relations(
    examples: Iterable[Example],
    *,
    extension: str = "relations",
    candidates: Iterable[Graph | None] | None = None,
    seen: Set[NamedTriple] | None = None,
    **kwargs: Any,
) -> dict[str, Any]:
    """Score the relations under `extension`. A score that nothing measures is None.

    candidates: for each example, every fact down to a low score, for the areas under the curve.
    seen: the training data's facts, from `seen_facts`, for the Ign scores.
    """
    examples = list(examples)
    golds = [Gold.read(eg.reference, extension) for eg in examples]
    scores: dict[str, Any] = dict.fromkeys(KEYS)
    judged = _judge(golds, _predictions(examples, extension))
    if not judged:
        return scores
    ranked = judged if candidates is None else _judge(golds, candidates)
    per_type = _per_type(judged)
    total = sum(per_type.values(), Counts())
    scores |= total.scores("rel_") | _by_sentence(judged) | _entity_scores(judged)
    scores |= sum((_pair_counts(*case) for case in judged), Counts()).scores("rel_pair_")
    scores["rel_per_type"] = {label: counts.scores() for label, counts in per_type.items()}
    scores["rel_auc"] = _ranking(ranked).auc()
    if seen is not None:
        known = [{f for f, names in g.named_triples() if seen & set(names)} for g, _ in judged]
        n_known = sum(_known_flags(judged, known))
        scores["rel_ign_f"] = (total + Counts(-n_known, -n_known)).f
        scores["rel_ign_auc"] = _ranking(ranked, _known_flags(ranked, known)).auc()
    return scores


def seen_facts(docs: Iterable[Doc], *, extension: str = "relations") -> frozenset[NamedTriple]:
    """The facts of a training corpus, by the names of their ends."""
    golds = filter(None, (Gold.read(doc, extension) for doc in docs))
    return frozenset(name for gold in golds for _, names in gold.named_triples() for name in names)


def best_threshold(
    examples: Iterable[Example], candidates: Iterable[Graph | None], *, extension: str = "relations"
) -> float | None:
    """The threshold with the best micro F1, or None if no candidate is right."""
    golds = [Gold.read(eg.reference, extension) for eg in examples]
    return _ranking(_judge(golds, candidates)).best_threshold()


def fit_calibration(
    examples: Iterable[Example], candidates: Iterable[Graph | None], *, extension: str = "relations"
) -> Calibration:
    """From the completely annotated examples; no change if they have too few facts to tell."""
    golds = (Gold.read(eg.reference, extension) for eg in examples)
    scores, right = _outcomes(_judge([g if g and g.complete else None for g in golds], candidates))
    enough = min(sum(right), len(right) - sum(right)) >= FEWEST_TO_CALIBRATE
    return Calibration.fit(scores, right) if enough else Calibration()


def calibration_curve(
    examples: Iterable[Example],
    candidates: Iterable[Graph | None] | None = None,
    *,
    extension: str = "relations",
    bins: int = 10,
) -> list[Bin]:
    """The share of facts that is right in each range of score: the candidates, or the predicted."""
    examples = list(examples)
    golds = [Gold.read(eg.reference, extension) for eg in examples]
    graphs = _predictions(examples, extension) if candidates is None else candidates
    return _ranking(_judge(golds, graphs)).calibration(bins)


def _predictions(examples: Sequence[Example], extension: str) -> Iterable[Graph | None]:
    return (store.graph_layer(extension).read(eg.predicted) for eg in examples)


def _judge(golds: Sequence[Gold | None], graphs: Iterable[Graph | None]) -> Judged:
    return [(gold, gold.judge(graph)) for gold, graph in zip(golds, graphs, strict=True) if gold]


def _outcomes(judged: Judged) -> tuple[list[float], list[bool]]:
    """Each predicted fact's score, and whether it is right."""
    return (
        [fact.score for _, verdicts in judged for fact in verdicts.predicted.facts],
        [match is not None for _, verdicts in judged for match in verdicts.matches],
    )


def _ranking(judged: Judged, known: Sequence[bool] = ()) -> Ranking:
    return Ranking(*_outcomes(judged), sum(len(gold.scope.facts) for gold, _ in judged), known)


def _known_flags(judged: Judged, known: Sequence[set[Fact]]) -> list[bool]:
    return [match in facts for (_, v), facts in zip(judged, known) for match in v.matches]


def _per_type(judged: Judged) -> dict[str, Counts]:
    gold = Counter(fact.label for g, _ in judged for fact in g.scope.facts)
    predicted = Counter(fact.label for _, v in judged for fact in v.predicted.facts)
    right = Counter(match.label for _, v in judged for match in v.matches if match)
    return {k: Counts.of(right[k], predicted[k], gold[k]) for k in sorted(gold | predicted)}


def _pair_counts(gold: Gold, verdicts: Verdicts) -> Counts:
    """Related pairs, whatever the label and direction. A gold pair is credited once."""
    wanted = {frozenset(fact[:2]) for fact in gold.scope.facts}
    made = {frozenset(fact[:2]) for fact in verdicts.predicted.facts}
    placed = {frozenset(verdicts.places[end] for end in pair) for pair in made}
    return Counts.of(len(placed & wanted), len(made), len(wanted))


def _entity_scores(judged: Judged) -> dict[str, float]:
    mentions = grouping = Counts()
    for gold, verdicts in judged:
        sides = (gold.scope.mentions, verdicts.predicted.mentions)
        wanted, found = ({m for entity in side for m in entity} for side in sides)
        mentions += Counts.of_sets(found, wanted)
        both = wanted & found
        grouping += b_cubed(overlap(*(map(both.intersection, side) for side in sides)))
    return {**mentions.scores("rel_mention_"), "rel_grouping_b3": grouping.f}


class _Sentences:
    """A reference's sentences, by number."""

    def __init__(self, doc: Doc) -> None:
        offsets = split_words(doc).sentence_offsets()
        self._starts, self._ends = [s for s, _ in offsets], [e for _, e in offsets]

    def touched_by(self, ranges: Iterable[Offsets]) -> set[int]:
        return {
            number
            for start, end in ranges
            for number in range(bisect_right(self._ends, start), bisect_left(self._starts, end))
        }

    def of_entities(self, scope: Scope) -> list[set[int]]:
        return [self.touched_by(mentions) for mentions in scope.mentions]


def _by_sentence(judged: Judged) -> dict[str, float | None]:
    """Scores within and across sentences, and for evidence."""
    wanted: Counter[bool] = Counter()  # each by whether the ends share no sentence
    made: Counter[bool] = Counter()
    right: Counter[bool] = Counter()
    evidence = rule = Counts()
    for gold, verdicts in judged:
        sentences = _Sentences(gold.doc)
        in_gold, own = sentences.of_entities(gold.scope), sentences.of_entities(verdicts.predicted)
        placed = [own[i] if k is None else in_gold[k] for i, k in enumerate(verdicts.places)]
        wanted.update(in_gold[f.head].isdisjoint(in_gold[f.tail]) for f in gold.scope.facts)
        for fact, match in zip(verdicts.predicted.facts, verdicts.matches):
            apart = placed[fact.head].isdisjoint(placed[fact.tail])
            made[apart] += 1
            right[apart] += match is not None
            if match is not None and match.evidence:
                truth = sentences.touched_by(match.evidence)
                evidence += Counts.of_sets(sentences.touched_by(fact.evidence), truth)
                rule += Counts.of_sets(_rule_evidence(own[fact.head], own[fact.tail]), truth)
    scores: dict[str, float | None] = {}
    for apart, prefix in (False, "rel_intra_"), (True, "rel_inter_"):
        if made[apart] or wanted[apart]:
            scores |= Counts.of(right[apart], made[apart], wanted[apart]).scores(prefix)
    return scores | {
        "rel_evidence_f": evidence.f if evidence.gold else None,
        "rel_evidence_rule_f": rule.f if rule.gold else None,
    }


def _rule_evidence(head: set[int], tail: set[int]) -> set[int]:
    """The sentences that name both ends, else each end's first."""
    return head & tail or {min(end) for end in (head, tail) if end}
