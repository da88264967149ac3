"""What the relation network is given. The pipe fills these with arrays, which become tensors."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Steps:
    """The windows' sentences, laid side by side so that all are read together.

    Step `i` takes the next `widths[i]` of the T columns.
    """

    words: Any  # (B, T) the word in each column
    columns: Any  # (B, W) the column of each word
    lengths: Any  # (B, S) words in each sentence; 0 once a window has ended
    widths: tuple[int, ...]
    writes: tuple[int, ...]  # per step, the most mentions that one entity has in it
    mention_step: Any  # (B, M); -1 for padding
    mention_rank: Any  # (B, M) earlier mentions of the same entity in the same step


@dataclass
class Windows:
    """One window from each of B documents. Entities are numbered in order of appearance."""

    rows: Any  # (B, W) the word's row among the vectors
    sentence: Any  # (B, W); -1 for padding
    starts: Any  # (B, M) the mention's first word
    ends: Any  # (B, M)
    types: Any  # (B, M); 0 for an unknown type
    entity: Any  # (B, M); -1 for padding
    slots: Any  # (B, N) the entity's row in the table that carries slots between windows
    n_sentences: int
    steps: Steps


@dataclass
class Links:
    """Mentions, and pairs of them that may name one entity."""

    rows: Any  # the mentions' words, end to end
    offsets: Any  # (mentions,) where each starts in `rows`
    pairs: Any  # (P, 2)
    features: Any  # (P, N_LINK_FEATURES)


@dataclass
class WindowGold:
    facts: Any  # (F, 4) window, head, tail, label
    scores: Any  # (F,) how sure each is; 1 unless a model labelled it
    known: Any  # (B, N) whether the entity lies in an annotated region
    complete: Any  # (B,) whether every fact was recorded
    evidence_pairs: Any  # (E, 3) window, head, tail
    evidence: Any  # (E, S)


@dataclass
class Targets:
    """A training batch. The k-th item of `windows` holds the documents' k-th windows."""

    n_docs: int
    n_entities: int
    shapes: Any  # (words,)
    neighbours: Any  # (words, 2) whether the word has one before it, and after it, in its Doc
    boundaries: Any  # (words,) OUTSIDE, BEGIN or INSIDE
    boundary_weights: Any  # (words,)
    word_types: Any  # (words,) from 0, or -1 for none
    links: Links
    linked: Any  # (P,)
    windows: list[Windows]
    gold: list[WindowGold]
