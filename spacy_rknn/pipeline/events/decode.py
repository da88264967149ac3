"""From the network's probabilities to triggers, links and clauses."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch

from ...annotations.words import Words
from ...nn.events.batch import EVENT
from ...nn.events.candidates import IMPOSSIBLE, with_none
from ...nn.events.network import EventNetwork, Reading
from .inputs import EVENT_PRONOUNS, OTHER_PRONOUNS, is_among, is_punctuation
from .targets import count_kept

Place = tuple[int, int]  # the first word, and the one after the last

TRIGGER_THRESHOLD = 0.35
_FAINT = 0.005  # a link that is less likely than this is not followed
_BRACKETS = {"(": ")", "[": "]", "“": "”", '"': '"'}


class TriggerLink(NamedTuple):
    """A trigger's best antecedent among those that are `alike`, sharing its stem, or the others."""

    trigger: Place
    antecedent: Place
    odds: float  # the log odds of one of that kind, against none
    alike: bool = False


class Resolution(NamedTuple):
    pronoun: int
    antecedent: Place
    clause: Place
    score: float  # before calibration


@dataclass
class Prediction:
    """One Doc's candidates, before any threshold that tuning sets."""

    words: Words
    triggers: list[Place] = field(default_factory=list)
    links: list[TriggerLink] = field(default_factory=list)
    resolutions: list[Resolution] = field(default_factory=list)


def decode(network: EventNetwork, reading: Reading, words: Words) -> Prediction:
    probabilities = reading.triggers.exp().cpu().numpy()
    spans = find_triggers(probabilities)
    triggers = [(first, end) for first, end in spans.tolist()]
    room = count_kept(len(words), network.search)
    best = np.sort(np.argsort(probabilities[spans[:, 0], 0], kind="stable")[:room])
    links = _link_triggers(network, reading, [triggers[i] for i in best])
    return Prediction(words, triggers, links, _resolve_pronouns(network, reading, words, triggers))


def find_triggers(probabilities: np.ndarray) -> np.ndarray:
    """(words, 1 + max_width) probabilities as (n, 2) places that do not overlap."""
    starts = np.flatnonzero(1 - probabilities[:, 0] >= TRIGGER_THRESHOLD)
    ends = starts + 1 + probabilities[starts, 1:].argmax(1)
    free = starts >= np.maximum.accumulate(np.append(0, ends))[:-1]
    return np.stack([starts, ends], axis=1)[free]


def _link_triggers(network: EventNetwork, reading: Reading, kept: list[Place]) -> list[TriggerLink]:
    if len(kept) < 2:
        return []
    starts = torch.tensor([first for first, _ in kept], device=reading.vectors.device)
    scores, columns = network.score_links(reading, starts)
    same = reading.text.stem[columns] == reading.text.stem[starts, None]
    links = []
    for alike in (True, False):
        offered = scores.masked_fill(same != alike, IMPOSSIBLE)
        best = zip(offered.argmax(1).tolist(), offered.logsumexp(1).tolist())
        links += [
            TriggerLink(kept[i], kept[i - step - 1], odds, alike)
            for i, (step, odds) in enumerate(best)
            if odds > IMPOSSIBLE / 2
        ]
    return links


def _resolve_pronouns(
    network: EventNetwork, reading: Reading, words: Words, triggers: list[Place]
) -> list[Resolution]:
    """A link to an earlier pronoun passes its probability on to that pronoun's antecedents."""
    pronouns = np.flatnonzero(is_among(words, EVENT_PRONOUNS))
    if not len(pronouns):
        return []
    device = reading.vectors.device
    scores = network.score_pronouns(reading, torch.from_numpy(pronouns).to(device))
    events = with_none(scores.flatten(1)).exp()[:, 1 + EVENT :: 2].cpu().numpy()
    unfit = is_among(words, EVENT_PRONOUNS + OTHER_PRONOUNS) | is_punctuation(words)
    within = {word: place for place in triggers for word in range(*place)}
    meanings: dict[int, dict[Place, float]] = {}
    found = []
    for pronoun, row in zip(pronouns.tolist(), events):
        shares: dict[Place, float] = defaultdict(float)
        for step in np.flatnonzero(row > _FAINT).tolist():
            word, share = pronoun - step - 1, float(row[step])
            for place, part in meanings.get(word, {}).items():
                shares[place] += share * part
            if not unfit[word]:
                first, end = within.get(word, (word, word + 1))
                shares[(first, end) if end <= pronoun else (word, word + 1)] += share
        if shares:
            total = sum(shares.values())
            meanings[pronoun] = {p: s / total for p, s in shares.items() if s / total > _FAINT}
            antecedent = max(shares, key=shares.__getitem__)
            found.append((pronoun, antecedent, shares[antecedent]))
    heads = torch.tensor([place[0] for _, place, _ in found], dtype=torch.long, device=device)
    sides = network.score_clauses(reading, heads).argmax(2).tolist()
    return [
        Resolution(pronoun, place, _clause(words, place, left, right, pronoun), score)
        for (pronoun, place, score), (left, right) in zip(found, sides)
    ]


def _clause(words: Words, trigger: Place, left: int, right: int, pronoun: int) -> Place:
    """It holds the trigger, stops before the pronoun, and closes the bracket that it opens."""
    first, end = trigger[0] - left, min(max(trigger[0] + right + 1, trigger[1]), pronoun)
    tokens = [words.doc[row] for row in words.rows[first : end + 1].tolist()]
    while end > trigger[1] and tokens[end - first - 1].is_punct:
        end -= 1
    texts = [token.text for token in tokens[: end - first]]
    for opener, closer in _BRACKETS.items():
        unclosed = texts.count(opener) - (texts.count(closer) if opener != closer else 0)
        if unclosed % 2 and end < pronoun and tokens[end - first].text == closer:
            return first, end + 1
    return first, end
