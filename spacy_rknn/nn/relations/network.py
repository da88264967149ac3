"""The whole relation head, over any word vectors."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from .classifier import Classifier
from .evidence import EvidenceScorer
from .inputs import Targets, WindowGold, Windows
from .mentions import MentionLinker, MentionTagger
from .pairs import Bilinear, PairContext, PairReasoner
from .rknn import RKNN
from .settings import Settings

_BILINEAR_WIDTH = 48
_TYPE_DROPOUT = 0.05  # teaches the network to do without a type that it does not know
_EVIDENCE_WEIGHT = 0.2
_SLOT_SIZE = 0.125  # on inputs much larger than a slot's values, the wide bilinear layer diverges


@dataclass
class Passage:
    """Some windows once RK-NN has read them, before any pair is scored."""

    words: Tensor  # (B, W, width)
    spans: Tensor  # (B, M, W)
    members: Tensor  # (B, N, M)
    slots: Tensor | None  # (B, N, reader_width)


@dataclass
class Reading:
    """The network's view of some windows."""

    logits: Tensor  # (B, N, N, labels)
    table: Tensor  # (B, N, N, pair_width)
    words: Tensor  # (B, W, width)
    members: Tensor  # (B, N, M)
    attention: Tensor | None  # (B, heads, N, W)


class RelationNetwork(nn.Module):
    """In the paper's form RK-NN's states are the words and its slots the entities. In the
    `residual` form they are added to the given vectors through layers that start at zero, as
    putting them in the path of pretrained vectors costs several points of F1."""

    def __init__(
        self,
        settings: Settings,
        input_width: int,
        n_shapes: int,
        n_types: int,
        undirected: list[bool],
        reflexive: list[bool],
    ) -> None:
        super().__init__()
        self.settings = settings
        inner, pair_width = settings.reader_width, settings.pair_width
        width = input_width if settings.residual else inner
        self.dropout = nn.Dropout(0.0)
        self.tagger = MentionTagger(input_width, n_shapes, n_types)
        self.linker = MentionLinker(input_width)
        if settings.reader is not None:
            self.rknn = RKNN(inner if settings.residual else input_width, settings)
        if settings.reader is not None and settings.residual:
            self.narrow = nn.Linear(input_width, inner)
            self.from_states = nn.Linear(inner, width, bias=False)
            self.from_slots = nn.Linear(inner, width, bias=False)
            nn.init.zeros_(self.from_states.weight)
            nn.init.zeros_(self.from_slots.weight)
        if settings.residual:
            self.types = nn.Embedding(n_types + 1, width)
            nn.init.normal_(self.types.weight, std=0.1)
            self.ends = nn.Sequential(nn.Linear(width, 2 * _BILINEAR_WIDTH), nn.Tanh())
        self.bilinear = Bilinear(_BILINEAR_WIDTH if settings.residual else width, pair_width)
        self.context = PairContext(width, pair_width) if settings.pair_context else None
        self.pair_layers = nn.ModuleList(
            PairReasoner(pair_width) for _ in range(settings.pair_depth)
        )
        self.norm = nn.LayerNorm(pair_width) if settings.pair_depth else nn.Identity()
        self.classifier = Classifier(pair_width, undirected, reflexive, settings.multilabel)
        self.evidence = EvidenceScorer(width, pair_width)

    def empty_memory(self, vectors: Tensor, n_entities: int) -> Tensor:
        """The table that carries each entity's slot from window to window; padding uses row -1."""
        return vectors.new_zeros(n_entities + 1, self.settings.reader_width)

    def read(
        self, vectors: Tensor, windows: Windows, memory: Tensor, half: bool = False
    ) -> Reading:
        """Score every pair in the windows, and leave the entities' slots in `memory`."""
        return self.score_pairs(self.read_sentences(vectors, windows, memory), windows, half)

    def read_sentences(self, vectors: Tensor, windows: Windows, memory: Tensor) -> Passage:
        """The part of `read` that must take a document's windows in order."""
        settings = self.settings
        words = nn.functional.embedding(windows.rows, vectors)
        places = torch.arange(words.shape[1], device=words.device)
        spans = (windows.starts[..., None] <= places) & (places < windows.ends[..., None])
        numbers = torch.arange(windows.slots.shape[1], device=words.device)
        spans, members = spans.float(), (windows.entity[:, None] == numbers[:, None]).float()

        slots = None
        if settings.reader is not None:
            inputs = self.narrow(words) if settings.residual else words
            states, slots = self.rknn(inputs, spans, members, windows.steps, memory[windows.slots])
            memory[windows.slots] = slots.detach()
            words = words + self.from_states(states) if settings.residual else states
        return Passage(words, spans, members, slots)

    def score_pairs(self, passage: Passage, windows: Windows, half: bool = False) -> Reading:
        """With `half`, the pair layers multiply in bfloat16."""
        settings, words, members = self.settings, passage.words, passage.members
        spans, slots = passage.spans, passage.slots
        mentions = spans @ words / spans.sum(-1, keepdim=True).clamp(min=1)
        if settings.residual:
            types = windows.types
            if self.training:
                types = types * (torch.rand_like(types, dtype=torch.float) > _TYPE_DROPOUT)
            mentions = mentions + self.types(types)
        entities = _log_sum_exp(mentions, members)
        if slots is not None and settings.entity_memory:
            entities = entities + self.from_slots(slots) if settings.residual else slots
        elif not settings.residual:
            entities = _SLOT_SIZE * nn.functional.layer_norm(entities, entities.shape[-1:])

        heads, tails = self.ends(entities).chunk(2, -1) if settings.residual else [entities] * 2
        table, attention = self.bilinear(heads, tails), None
        if self.context is not None:
            context, attention = self.context(words, mentions, entities, members, windows)
            table = table + context
        present = members.amax(-1)
        real = (present[:, :, None] * present[:, None])[..., None]
        with torch.autocast(table.device.type, torch.bfloat16, enabled=half):
            for layer in self.pair_layers:
                table = layer(table, real)
        table = self.dropout(self.norm(table))
        return Reading(self.classifier(table), table, words, members, attention)

    def find_evidence(self, reading: Reading, windows: Windows, pairs: Tensor) -> Tensor:
        """(E, 3) window, head and tail to (E, S) logits."""
        return self.evidence(
            pairs, reading.table, reading.words, reading.members, reading.attention, windows
        )

    def forward(self, vectors: Tensor, targets: Targets) -> Tensor:
        """The losses per document: boundaries, types, grouping, relations and evidence.

        Only the pair layers gain from mixed precision; the other operations are too small.
        """
        half = torch.is_autocast_enabled(vectors.device.type)
        with torch.autocast(vectors.device.type, enabled=False):
            return self._losses(vectors, targets, half)

    def _losses(self, vectors: Tensor, targets: Targets, half: bool) -> Tensor:
        boundaries, types = self.tagger(vectors, targets.shapes, targets.neighbours)
        losses = [
            cross_entropy(boundaries, targets.boundaries, reduction="none")
            @ targets.boundary_weights,
            0.5 * cross_entropy(types, targets.word_types, ignore_index=-1, reduction="sum"),
        ]
        relations = evidence = grouping = vectors.new_zeros(())
        if len(targets.linked):
            links = self.linker(vectors, targets.links)
            grouping = binary_cross_entropy_with_logits(links, targets.linked, reduction="sum")
        memory = self.empty_memory(vectors, targets.n_entities)
        for windows, gold in zip(targets.windows, targets.gold):
            reading = self.read(vectors, windows, memory, half)
            relations = relations + self._relation_loss(reading, gold)
            if len(gold.evidence):
                logits = self.find_evidence(reading, windows, gold.evidence_pairs)
                loss = binary_cross_entropy_with_logits(logits, gold.evidence, reduction="sum")
                evidence = evidence + _EVIDENCE_WEIGHT * loss
        return torch.stack([*losses, grouping, relations, evidence]) / targets.n_docs

    def _relation_loss(self, reading: Reading, gold: WindowGold) -> Tensor:
        table = torch.zeros_like(reading.logits).index_put(gold.facts.unbind(1), gold.scores)
        losses = self.classifier.loss(reading.logits, table, gold.complete)
        return (losses * (gold.known[:, :, None] & gold.known[:, None])).sum()


def _log_sum_exp(mentions: Tensor, members: Tensor) -> Tensor:
    """Each entity's smooth maximum over its mentions; zero for padding."""
    sums = members @ mentions.clamp(-60, 60).exp()
    return (sums + (1 - members.amax(-1, keepdim=True))).log()
