"""A component's scores as tables for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from wasabi import table

Scores = dict[str, Any]

_PRF_ROWS = {
    "Relations": "rel_",
    "  within a sentence": "rel_intra_",
    "  across sentences": "rel_inter_",
    "Related pairs, any label": "rel_pair_",
    "Entity mentions": "rel_mention_",
    "Event triggers": "event_trigger_",
    "Pronoun detection": "event_pronoun_detection_",
    "Pronoun resolution": "event_pronoun_",
}
_SINGLE_ROWS = {
    "AUC": "rel_auc",
    "Ign F1": "rel_ign_f",
    "Ign AUC": "rel_ign_auc",
    "Entity grouping, B3": "rel_grouping_b3",
    "Evidence F1": "rel_evidence_f",
    "  by the baseline rule": "rel_evidence_rule_f",
    "Clause F1": "event_clause_f",
}
_CLUSTER_COLUMNS = ("MUC", "B3", "CEAF-e", "BLANC", "CoNLL", "AVG")


def score_tables(scores: Scores) -> Iterator[str]:
    prf = {name: [scores.get(prefix + k) for k in "prf"] for name, prefix in _PRF_ROWS.items()}
    yield from _table(("", "P", "R", "F1"), prf)
    for task, prefix in _PRF_ROWS.items():
        if interval := scores.get(f"{prefix}f_interval"):
            yield f"{task} F1, 95% bootstrap interval: {' to '.join(map(_percent, interval))}"
    yield from _table(("", "Score"), {name: [scores.get(k)] for name, k in _SINGLE_ROWS.items()})
    keys = [f"event_{name.lower().replace('-', '')}_f" for name in _CLUSTER_COLUMNS]
    clusters = {
        name: [scores.get(key + suffix) for key in keys]
        for name, suffix in (("without singletons", ""), ("with singletons", "_singletons"))
    }
    yield from _table(("Event clusters, F1", *_CLUSTER_COLUMNS), clusters)
    labels = {name: [s[k] for k in "prf"] for name, s in (scores.get("rel_per_type") or {}).items()}
    yield from _table(("Label", "P", "R", "F1"), labels)


def _table(header: Sequence[str], rows: dict[str, list[Any]]) -> Iterator[str]:
    """The rows that were measured, if there are any."""
    data = [[name, *map(_percent, row)] for name, row in rows.items() if None not in row]
    if data:
        aligns: Any = ["l"] + ["r"] * (len(header) - 1)
        yield table(data, header=header, divider=True, aligns=aligns, max_col=60)


def _percent(score: float) -> str:
    return f"{100 * score:.2f}"
