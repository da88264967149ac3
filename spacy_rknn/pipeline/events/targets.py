"""Gold as the network's targets. What a corpus leaves unannotated teaches nothing."""

import math
from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from ...annotations.words import Words
from ...models.shim import Spec
from ...nn.events.batch import CLAUSE_REACH, ENTITY, EVENT, Targets, Text
from ...nn.events.network import Search
from .gold import Gold
from .inputs import EVENT_PRONOUNS, is_among, make_text

SOFT_LINKS = 3
SIDE_TASK_WEIGHT = 0.12  # of an anaphor that is not it, this or that
_WORD_PLACES = ("anaphors", "ranks", "clause_heads")


def blank_targets(words: Words, settings: Spec, search: Search) -> Targets:
    n = len(words)
    return Targets(
        text=make_text(words, settings),
        soft=np.zeros(n, bool),
        tags=np.zeros(n, np.uint8),
        triggers=np.zeros((n, 1 + settings["max_width"]), np.float32),
        anaphors=np.zeros(0, np.int64),
        anaphor_weights=np.zeros(0, np.float32),
        antecedents=np.zeros((0, 1 + 2 * search.pronoun_reach), np.float16),
        linkable=np.zeros(n, bool),
        ranks=np.zeros(0, np.int64),
        clusters=np.zeros(n, np.int32),
        link_distances=np.zeros((n, SOFT_LINKS), np.int16),
        link_shares=np.zeros((n, SOFT_LINKS), np.float16),
        clause_heads=np.zeros(0, np.int64),
        clause_sides=np.zeros((0, 2), np.int64),
    )


def gold_targets(gold: Gold, settings: Spec, search: Search) -> Targets:
    targets = blank_targets(gold.words, settings, search)
    targets.tags = gold.tags()
    _teach_triggers(targets, gold)
    _teach_links(targets, gold, search)
    _teach_pronouns(targets, gold, search.pronoun_reach)
    clauses = gold.clauses()
    heads = np.array(list(clauses), np.int64)
    edges = np.array(list(clauses.values()), np.int64).reshape(-1, 2)
    set_clauses(targets, gold.words, heads, np.abs(edges - heads[:, None]))
    return targets


def collate(batch: Sequence[Targets]) -> Targets:
    lengths = tuple(length for targets in batch for length in targets.text.lengths)
    bases = np.cumsum([0, *lengths]).tolist()

    def join(items: Sequence[object], name: str) -> np.ndarray:
        arrays = [getattr(item, name) for item in items]
        if name in _WORD_PLACES:
            arrays = [array + base for array, base in zip(arrays, bases)]
        return np.concatenate(arrays)

    texts = [targets.text for targets in batch]
    text = Text(lengths, *(join(texts, field.name) for field in fields(Text)[1:]))
    return Targets(text, *(join(batch, field.name) for field in fields(Targets)[1:]))


def count_kept(n_words: int, search: Search) -> int:
    """How many candidates survive pruning. A few words of text keep all theirs."""
    return min(n_words, max(math.ceil(n_words * search.keep_ratio), 8))


def set_linkable(targets: Targets, linkable: np.ndarray, search: Search) -> None:
    """`targets.clusters` must be set: pruning keeps every trigger that it names."""
    named = int(np.count_nonzero(targets.clusters[linkable]))
    targets.linkable = linkable
    targets.ranks = np.arange(max(count_kept(int(linkable.sum()), search), named))


def set_anaphors(targets: Targets, words: Words, rows: np.ndarray, choices: np.ndarray) -> None:
    main = is_among(words, EVENT_PRONOUNS)[rows]
    targets.anaphors, targets.antecedents = rows, choices
    targets.anaphor_weights = np.where(main, 1, SIDE_TASK_WEIGHT).astype(np.float32)


def set_clauses(targets: Targets, words: Words, heads: np.ndarray, sides: np.ndarray) -> None:
    """A clause is cut at the ends of its head's sentence."""
    bounds, sentence = words.sentence_bounds(), words.sentence[heads]
    room = np.stack([heads - bounds[sentence], bounds[sentence + 1] - 1 - heads], axis=1)
    targets.clause_heads = heads
    targets.clause_sides = np.minimum(sides, room).clip(max=CLAUSE_REACH - 1)


def _teach_triggers(targets: Targets, gold: Gold) -> None:
    """Where not every trigger is marked, the head of a marked phrase is not taken for one."""
    known = gold.known(gold.mention_coverage or gold.cluster_coverage)
    targets.triggers[known, 0] = 1
    choices = np.eye(targets.triggers.shape[1])
    for mention in gold.triggers:
        place = gold.place(mention[:2])
        if known[place[0]] or mention.extent is None:
            targets.triggers[place[0]] = choices[min(len(place), len(choices) - 1)]


def _teach_links(targets: Targets, gold: Gold, search: Search) -> None:
    numbers = {offsets: n for n, cluster in enumerate(gold.clusters, 1) for offsets in cluster}
    for lone, mention in enumerate(gold.triggers, len(gold.clusters) + 1):
        targets.clusters[gold.place(mention[:2])[0]] = numbers.get(mention[:2], lone)
    set_linkable(targets, gold.known(gold.cluster_coverage), search)


def _teach_pronouns(targets: Targets, gold: Gold, reach: int) -> None:
    """Other anaphors, of entities and of events, are a side task with many more examples."""
    rows: dict[int, np.ndarray] = {}

    def choose(word: int, kind: int, antecedents: Sequence[int] | set[int]) -> bool:
        columns = [2 * (word - a) - 1 + kind for a in antecedents if 0 < word - a <= reach]
        if columns:
            rows[word] = np.zeros(1 + 2 * reach)
            rows[word][columns] = 1
        return bool(columns)

    pronoun = is_among(gold.words, EVENT_PRONOUNS)
    plain = pronoun & gold.known(gold.link_coverage)
    for word in np.flatnonzero(plain).tolist():
        rows[word] = np.ones(1 + 2 * reach)
        rows[word][1 + EVENT :: 2] = 0
    if gold.link_coverage is not None:
        for kind, chains in ((ENTITY, gold.entity_chains()), (EVENT, gold.event_chains())):
            for chain in chains:
                for i, word in enumerate(chain):
                    if not pronoun[word] or (kind == ENTITY and plain[word]):
                        choose(word, kind, chain[max(0, i - reach) : i])
    for word, antecedents in gold.antecedents.items():
        if not choose(word, EVENT, antecedents):  # too far back: any event will do
            choose(word, EVENT, range(word - reach, word))
    choices = np.array(list(rows.values()), np.float16).reshape(-1, 1 + 2 * reach)
    set_anaphors(targets, gold.words, np.array(list(rows), np.int64), choices)
