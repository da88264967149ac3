"""Grouping mentions into entities, at a cost linear in their number.

Mentions are clustered within blocks. Each cluster may then join an entity of an earlier block,
judged on the two fullest names alone, so that a shared surname cannot chain people together.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...nn.relations.inputs import Links
from .names import Names, all_pairs

BLOCK = 96  # mentions
RECENT = 4  # entities considered for each word of a name
_SURE = 1e4
_PEOPLE = ("PER", "PERSON")

Scorer = Callable[[Links], np.ndarray]


@dataclass
class _Entity:
    mentions: list[int]
    fullest: int  # the mention with the longest name
    kb_id: str | None


def blocks(n_mentions: int) -> list[np.ndarray]:
    return np.array_split(np.arange(n_mentions), -(-n_mentions // BLOCK)) if n_mentions else []


def group_mentions(names: Names, score: Scorer) -> list[list[int]]:
    """Lists of mentions, in order of first mention. Mentions with one id are one entity, and
    mentions with different ids never are."""
    entities: list[_Entity] = []
    by_id: dict[str, _Entity] = {}
    by_word: defaultdict[str, list[_Entity]] = defaultdict(list)
    for block in blocks(len(names.table)):
        clusters = [_entity(names, mentions) for mentions in _cluster(names, block, score)]
        clusters = _with_surnames(names, clusters, score)
        matches = _match(names, clusters, by_word, score)
        for cluster, match in zip(clusters, matches):
            if match is not None and cluster.kb_id and match.kb_id not in (None, cluster.kb_id):
                match = None
            entity = by_id.get(cluster.kb_id or "", match)
            if entity is None:
                entities.append(entity := cluster)
            else:
                entity.mentions += cluster.mentions
                entity.fullest = _fullest(names, [entity.fullest, cluster.fullest])
                entity.kb_id = entity.kb_id or cluster.kb_id
            if entity.kb_id:
                by_id[entity.kb_id] = entity
            for word in _lookup_words(names, cluster.fullest):
                by_word[word] = [e for e in by_word[word] if e is not entity][1 - RECENT :]
                by_word[word].append(entity)
    return [sorted(entity.mentions) for entity in entities]


def _entity(names: Names, mentions: list[int]) -> _Entity:
    kb_id = next(filter(None, (names.table.owners[i] for i in mentions)), None)
    return _Entity(mentions, _fullest(names, mentions), kb_id)


def _fullest(names: Names, mentions: list[int]) -> int:
    return max(mentions, key=lambda i: (len(names.keys[i]), i))


def _lookup_words(names: Names, mention: int) -> list[str]:
    words = [names.keys[mention], *names.words[mention], names.initials[mention]]
    return [word for word in dict.fromkeys(words) if word != " "]


def _cluster(names: Names, block: np.ndarray, score: Scorer) -> list[list[int]]:
    """Average-link clustering on logits.

    Each distinct name has one vote, or many a "Curie" would outvote "Marie" against "Pierre".
    """
    n, mentions = len(block), block.tolist()
    logits = np.zeros((n, n))
    if n > 1:
        pairs = all_pairs(n)
        logits[tuple(pairs.T)] = score(names.links(block, pairs))
        logits += logits.T
    counts = Counter(names.keys[i] for i in mentions)
    votes = np.array([1 / counts[names.keys[i]] for i in mentions])
    ids = np.array([names.table.owners[i] or "" for i in mentions])
    linked = (ids != "")[:, None] & (ids != "")
    logits[linked] = np.where(ids[:, None] == ids, _SURE, -np.inf)[linked]
    np.fill_diagonal(logits, -np.inf)
    clusters = {i: [mention] for i, mention in enumerate(mentions)}
    while logits.max() > 0:
        a, b = sorted(divmod(int(logits.argmax()), n))
        merged = (votes[a] * logits[a] + votes[b] * logits[b]) / (votes[a] + votes[b])
        logits[a] = logits[:, a] = merged
        logits[b] = logits[:, b] = -np.inf
        votes[a] += votes[b]
        clusters[a] += clusters.pop(b)
    return list(clusters.values())


def _with_surnames(names: Names, clusters: list[_Entity], score: Scorer) -> list[_Entity]:
    """A bare surname after a full name is one of the people named so far, even where the linker is
    too unsure which to pick any. It joins the likeliest."""
    kept: list[_Entity] = []
    people: defaultdict[str, list[_Entity]] = defaultdict(list)
    for cluster in clusters:
        if names.table.records[cluster.fullest].label in _PEOPLE:
            *given, surname = names.words[cluster.fullest]
            if given:
                people[surname].append(cluster)
            elif people[surname] and not cluster.kb_id:
                chosen = np.array([cluster.fullest, *(p.fullest for p in people[surname])])
                pairs = np.array([(0, i) for i in range(1, len(chosen))])
                likeliest = people[surname][int(score(names.links(chosen, pairs)).argmax())]
                likeliest.mentions += cluster.mentions
                continue
        kept.append(cluster)
    return kept


def _match(
    names: Names, clusters: list[_Entity], by_word: dict[str, list[_Entity]], score: Scorer
) -> list[_Entity | None]:
    """For each cluster, the earlier entity that it continues, if any."""
    options = [
        (i, entity)
        for i, cluster in enumerate(clusters)
        for word in _lookup_words(names, cluster.fullest)
        for entity in by_word.get(word, ())
    ]
    matches: list[_Entity | None] = [None] * len(clusters)
    if not options:
        return matches
    ends = np.array([(clusters[i].fullest, entity.fullest) for i, entity in options])
    chosen, pairs = np.unique(ends, return_inverse=True)
    links = names.links(chosen, pairs.reshape(-1, 2))
    same = (links.features[:, 0] > 0) & np.equal(*names.table.types[ends].T)
    logits = np.where(same, _SURE, score(links))
    for k in np.argsort(logits, kind="stable").tolist():  # the best is written last
        if logits[k] > 0:
            matches[options[k][0]] = options[k][1]
    return matches
