"""The event network. Every word starts one candidate, of the width that scores best.

A trigger is scored against the triggers before it that survive pruning. A pronoun is scored
against each of the words before it, as what it refers to need not be what a corpus calls a trigger.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .batch import CLAUSE_REACH, ENTITY, EVENT, TAGS, Targets, Text
from .candidates import IMPOSSIBLE, ContextReader, MentionScorer, SpanEncoder, in_blocks, with_none
from .losses import antecedent_loss, undersample
from .pairs import PairScorer

# Each loss is a sum over its items, divided by the batch's words.
LOSS_WEIGHTS = {"triggers": 2.0, "pronouns": 10.0, "links": 3.0, "clauses": 0.4, "tags": 0.3}


@dataclass(frozen=True)
class Search:
    """Which pairs are scored. These settings can change without changing the weights."""

    keep_ratio: float
    max_antecedents: int
    pronoun_reach: int
    verb_filter: bool
    negative_ratio: float | None


@dataclass
class Reading:
    text: Text
    vectors: Tensor  # (words, width) the candidate that each word starts
    triggers: Tensor  # (words, 1 + max_width) log probabilities: none, or each width
    tags: Tensor  # (words, len(TAGS)) logits

    @property
    def mention_scores(self) -> Tensor:
        """(words,) the log probability that a trigger starts at each word."""
        return self.triggers[:, 1:].logsumexp(1)


class EventNetwork(nn.Module):
    def __init__(
        self,
        search: Search,
        input_width: int,
        *,
        width: int,
        reader: str,
        character_width: int,
        max_width: int,
        attention: bool,
        features: list[str],
    ) -> None:
        super().__init__()
        self.search = search
        self.reader = ContextReader(input_width, width, reader, character_width)
        self.spans = SpanEncoder(width, max_width, attention, features)
        self.mentions = MentionScorer(width)
        self.tagger = nn.Linear(width, len(TAGS))
        nn.init.zeros_(self.tagger.weight)  # untaught, it tags nothing
        nn.init.zeros_(self.tagger.bias)
        self.pronouns = PairScorer(width, outputs=2)
        self.links = PairScorer(width, outputs=1, bias=-4.0)
        self.clauses = PairScorer(width, outputs=2, bias=0.0)

    def read(self, vectors: Tensor, text: Text) -> Reading:
        """`vectors` is (words, input_width)."""
        states = self.reader(vectors, text)

        def candidates(starts: Tensor) -> Tensor:
            spans = self.spans(states, text, starts)
            scores = self.mentions(spans, text.after[starts])
            return torch.cat([(scores.detach().softmax(1)[..., None] * spans).sum(1), scores], 1)

        found = in_blocks(candidates, 512, torch.arange(len(states), device=states.device))
        mixed, scores = found.split([states.shape[1], self.spans.max_width], dim=1)
        return Reading(text, mixed, with_none(scores), self.tagger(states).float())

    def score_pronouns(
        self, reading: Reading, rows: Tensor, spared: Tensor | None = None
    ) -> Tensor:
        """The (n,) words `rows` against those before them, nearest first: (n, reach, 2).

        The verb filter leaves the (n, reach) pairs `spared` alone.
        """
        text = reading.text
        distances = torch.arange(1, self.search.pronoun_reach + 1, device=rows.device)
        columns = (rows[:, None] - distances).clamp(min=0)
        barred = distances > text.before[rows, None]
        if self.search.verb_filter:
            given = text.features[:, 0].long()
            tags = torch.where(given > 0, given, reading.tags.argmax(1))
            auxiliary = tags[columns] == TAGS.index("AUX")
            barred = barred | (auxiliary if spared is None else auxiliary & ~spared)
        scores = self.pronouns(reading.vectors, text, rows, columns)
        return scores.masked_fill(barred[..., None], IMPOSSIBLE)

    def score_links(self, reading: Reading, kept: Tensor) -> tuple[Tensor, Tensor]:
        """The (n,) words `kept`, in order, against earlier ones: scores and words, each (n, m)."""
        steps = torch.arange(1, min(self.search.max_antecedents, len(kept)) + 1, device=kept.device)
        places = torch.arange(len(kept), device=kept.device)[:, None] - steps
        columns = kept[places.clamp(min=0)]
        barred = (places < 0) | (kept[:, None] - columns > reading.text.before[kept, None])
        mention = reading.mention_scores
        pair = self.links(reading.vectors, reading.text, kept, columns).squeeze(2)
        scores = pair + mention[kept, None] + mention[columns]
        return scores.masked_fill(barred, IMPOSSIBLE), columns

    def score_clauses(self, reading: Reading, rows: Tensor) -> Tensor:
        """How far each word's clause runs to the left and to the right, within its sentence.

        Returns (n, 2, CLAUSE_REACH) log probabilities.
        """
        text = reading.text
        steps = torch.arange(CLAUSE_REACH, device=rows.device)
        columns = (rows[:, None] + torch.cat([-steps, steps])).clamp(0, len(text.before) - 1)
        room = torch.stack([text.before[rows], text.after[rows]], 1)
        elsewhere = text.sentence[columns] != text.sentence[rows, None]
        barred = elsewhere.unflatten(1, (2, CLAUSE_REACH)) | (steps > room[..., None])
        scores = self.clauses(reading.vectors, text, rows, columns)
        sides = torch.stack([scores[:, :CLAUSE_REACH, 0], scores[:, CLAUSE_REACH:, 1]], 1)
        return sides.masked_fill(barred, IMPOSSIBLE).log_softmax(2)

    def forward(self, vectors: Tensor, targets: Targets) -> Tensor:
        """The weighted losses, in the order of LOSS_WEIGHTS."""
        reading = self.read(vectors, targets.text)
        clauses = self.score_clauses(reading, targets.clause_heads)
        losses = {
            "triggers": -(targets.triggers * reading.triggers).sum(),
            "pronouns": self._pronoun_loss(reading, targets),
            "links": self._link_loss(reading, targets),
            "clauses": -clauses.gather(2, targets.clause_sides[..., None]).sum(),
            "tags": nn.functional.cross_entropy(
                reading.tags, targets.tags.long(), ignore_index=0, reduction="sum"
            ),
        }
        return torch.stack([losses[k] * w for k, w in LOSS_WEIGHTS.items()]) / len(vectors)

    def _pronoun_loss(self, reading: Reading, targets: Targets) -> Tensor:
        gold = targets.antecedents.float()
        right = gold[:, 1:].unflatten(1, (self.search.pronoun_reach, 2))[..., EVENT] > 0
        scores = self.score_pronouns(reading, targets.anaphors, spared=right)
        events = undersample(scores[..., EVENT], right, self.search.negative_ratio)
        choices = torch.stack([events, scores[..., ENTITY]], 2).flatten(1)
        losses = antecedent_loss(choices, gold, targets.soft[targets.anaphors])
        return (losses * targets.anaphor_weights).sum()

    def _link_loss(self, reading: Reading, targets: Targets) -> Tensor:
        kept = _prune(reading, targets)
        scores, columns = self.score_links(reading, kept)
        clusters, soft = targets.clusters[kept, None], targets.soft[kept]
        same = (clusters == targets.clusters[columns]) & (clusters > 0)
        named = (kept[:, None] - columns)[..., None] == targets.link_distances[kept, None]
        shares = (named * targets.link_shares[kept, None].float()).sum(2)
        right = torch.where(soft[:, None], shares, same.float()) * (scores > IMPOSSIBLE / 2)
        gold = torch.cat([(1 - right.sum(1, keepdim=True)).clamp(min=0), right], 1)
        scores = undersample(scores, right > 0, self.search.negative_ratio)
        return antecedent_loss(scores, gold, soft).sum()


def _prune(reading: Reading, targets: Targets) -> Tensor:
    """Each document's best linkable candidates, gold triggers first, in text order."""
    priority = reading.mention_scores.detach().exp() + 2 * (targets.clusters > 0)
    document = (reading.text.before == 0).cumsum(0)
    key = 8 * document.double() - (priority + 4 * targets.linkable)
    return key.argsort()[targets.ranks].sort().values
