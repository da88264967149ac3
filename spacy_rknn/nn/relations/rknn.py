"""Reading a document one sentence at a time: equations 1 to 6 of the paper."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .inputs import Steps
from .memory import EntityMemory, Reasoner, SemanticMemory
from .readers import build_reader
from .settings import ENTITY_IDS, LONGEST_STEP, Settings


class RKNN(nn.Module):
    def __init__(self, word_width: int, settings: Settings) -> None:
        super().__init__()
        assert settings.reader is not None
        width, inner = settings.reader_width, word_width + settings.entity_id_width
        self.entity_ids = nn.Embedding(ENTITY_IDS + 1, settings.entity_id_width)
        self.semantic_memory = SemanticMemory(inner, width) if settings.semantic_memory else None
        self.entity_memory = EntityMemory(inner, width) if settings.entity_memory else None
        self.reasoner = Reasoner(width, settings.average_messages) if settings.reasoner else None
        self.reader = build_reader(
            settings.reader,
            inner,
            width,
            settings.reader_depth,
            settings.reader_heads,
            LONGEST_STEP,
        )

    def forward(
        self, words: Tensor, spans: Tensor, members: Tensor, steps: Steps, slots: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the words' (B, W, width) states and the final slots.

        words: (B, W, word_width)
        spans: (B, M, W) 1 where the word is in the mention
        members: (B, N, M) 1 where the mention is the entity's
        slots: (B, N, width) the memory at the start
        """
        batch = torch.arange(len(words), device=words.device)[:, None]
        spans = spans.mT[batch, steps.words]  # (B, T, M)
        inside, owner = (spans @ members.mT).max(-1)  # a word of several entities takes one
        ids = torch.where(inside > 0, owner % ENTITY_IDS + 1, 0)  # equation 9
        inputs = torch.cat([words[batch, steps.words], self.entity_ids(ids)], -1)  # equation 1
        entities = torch.arange(members.shape[1], device=words.device)
        owners = ((owner[..., None] == entities) & (inside[..., None] > 0)).to(words.dtype)
        places = torch.arange(max(steps.widths), device=words.device)
        masks = places < steps.lengths.clamp(min=1)[..., None]
        reading, padded = steps.lengths > 0, len(words) > 1

        # A step is many small operations, so all that needs no memory is done before the loop.
        semantic, memory, reasoner = self.semantic_memory, self.entity_memory, self.reasoner
        widths = list(steps.widths)
        queries = semantic.ask(inputs).split(widths, 1) if semantic else ()
        writes = _plan_writes(spans, members, steps) if memory else []
        shares = reasoner.connect(members.amax(-1, keepdim=True)) if reasoner else None

        sentences: list[Tensor] = []
        states = []
        for i, (x, owned) in enumerate(zip(inputs.split(widths, 1), owners.split(widths, 1))):
            if semantic and sentences:  # equation 2
                x = x + semantic(queries[i], torch.stack(sentences, 1))
            if memory:
                x = x + memory.read(slots, owned)
            mask = masks[:, i, : widths[i]] if padded else None
            hidden, summary = self.reader(x, mask)  # equations 3 and 4
            states.append(hidden)
            sentences.append(summary)
            if memory:  # equation 5
                for pools, due in writes[: steps.writes[i]]:
                    slots = memory.write(slots, pools[i].bmm(hidden), due[i])
            if reasoner:  # equation 6
                after = reasoner(slots, shares)
                slots = torch.where(reading[:, i, None, None], after, slots) if padded else after
        return torch.cat(states, 1)[batch, steps.columns], slots


def _plan_writes(
    spans: Tensor, members: Tensor, steps: Steps
) -> list[tuple[Sequence[Tensor], Sequence[Tensor]]]:
    """For the entities' first mentions in a step, then their second and so on: each step's
    (B, N, L) weights that average the mention's words, and (B, N, 1) whether there is one.

    `spans` is (B, T, M).
    """
    step = torch.tensor(
        [i for i, width in enumerate(steps.widths) for _ in range(width)], device=spans.device
    )
    real = torch.arange(len(step), device=step.device) - torch.searchsorted(step, step)
    real = real < steps.lengths[:, step]
    pools = spans.mT * (real[:, None] & (steps.mention_step[..., None] == step))
    pools = pools / pools.sum(-1, keepdim=True).clamp(min=1)
    numbers = torch.arange(len(steps.widths), device=step.device)
    within = (steps.mention_step[..., None] == numbers).to(spans.dtype)
    ranked = (members * (steps.mention_rank == rank)[:, None] for rank in range(max(steps.writes)))
    return [
        ((owners @ pools).split(list(steps.widths), 2), (owners @ within > 0).split(1, 2))
        for owners in ranked
    ]
