"""The choices that shape the relation network. The reference in the docs describes each."""

from dataclasses import dataclass

LONGEST_STEP = 80  # a longer sentence is read in several steps
ENTITY_IDS = 48  # handed out again when a window has more entities


@dataclass(frozen=True)
class Settings:
    reader: str | None
    reader_width: int
    reader_depth: int
    reader_heads: int
    entity_id_width: int
    semantic_memory: bool
    entity_memory: bool
    reasoner: bool
    average_messages: bool
    residual: bool
    pair_width: int
    pair_context: bool
    pair_depth: int
    multilabel: bool
    flat: bool
