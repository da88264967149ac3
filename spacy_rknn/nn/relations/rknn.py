"""Reading a document one sentence at a time: equations 1 to 6 of the paper."""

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
            settings.reader, inner, width, settings.reader_depth, settings.reader_heads, LONGEST_STEP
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
        present = members.amax(-1, keepdim=True)
        places = torch.arange(max(steps.widths), device=words.device)
        masks = places < steps.lengths.clamp(min=1)[..., None]
        reading = steps.lengths > 0

        sentences: list[Tensor] = []
        states = []
        parts = (part.split(list(steps.widths), dim=1) for part in (inputs, owners, spans))
        for i, (plain, owned, spanned) in enumerate(zip(*parts)):
            mask, x = masks[:, i, : plain.shape[1]], plain
            if self.semantic_memory is not None and sentences:  # equation 2
                x = x + self.semantic_memory(plain, torch.stack(sentences, 1))
            if self.entity_memory is not None:
                x = x + self.entity_memory.read(slots, owned)
            hidden, summary = self.reader(x, mask)  # equations 3 and 4
            states.append(hidden)
            sentences.append(summary)
            if self.entity_memory is not None and steps.writes[i]:  # equation 5
                pool = (spanned * mask[..., None]).mT
                mentions = pool @ hidden / pool.sum(-1, keepdim=True).clamp(min=1)
                for rank in range(steps.writes[i]):
                    due = (steps.mention_step == i) & (steps.mention_rank == rank)
                    slots = self.entity_memory.write(slots, mentions, members * due[:, None])
            if self.reasoner is not None:  # equation 6
                slots = torch.where(reading[:, i, None, None], self.reasoner(slots, present), slots)
        return torch.cat(states, 1)[batch, steps.columns], slots
