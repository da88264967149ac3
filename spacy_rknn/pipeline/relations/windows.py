"""Cutting a document into overlapping windows of sentences, and batching windows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...annotations.words import Words
from ...nn.relations.inputs import Steps, Windows
from ...nn.relations.settings import LONGEST_STEP
from .mentions import MentionTable

MOST_MENTIONS = 128  # in one window; its pair table grows with the square


@dataclass(frozen=True)
class Window:
    """Words, sentences and entities are numbered from 0 within the window."""

    first_word: int
    first_sentence: int
    sentence: np.ndarray  # (W,)
    step_lengths: np.ndarray  # (S,)
    mentions: np.ndarray  # (6, M) first word, end, type, entity, step, rank
    entities: np.ndarray  # (N,) each entity's number in the document


def cut_windows(
    words: Words, table: MentionTable, owners: np.ndarray, size: int, flat: bool = False
) -> list[Window]:
    """Windows of at most `size` words, each starting half way through the one before.

    `owners` gives each mention's entity. Windows without a mention are left out. A `flat`
    window is read in one step.
    """
    edges = _step_edges(words, min(size, LONGEST_STEP))
    mentions_before = np.searchsorted(table.spans[:, 0], edges)
    windows, start, end = [], 0, 0
    while end < len(edges) - 1:
        reach = min(
            np.searchsorted(edges, edges[start] + size, side="right"),
            np.searchsorted(mentions_before, mentions_before[start] + MOST_MENTIONS, side="right"),
        )
        end = max(int(reach) - 1, start + 1)
        inside = slice(mentions_before[start], mentions_before[end])
        if inside.start < inside.stop:
            spans, types = table.spans[inside], table.types[inside]
            steps = edges[[start, end]] if flat else edges[start : end + 1]
            windows.append(_window(words, steps, spans, types, owners[inside]))
        middle = np.searchsorted(edges, (edges[start] + edges[end]) / 2, side="right") - 1
        start = max(int(middle), start + 1)
    return windows


def _step_edges(words: Words, longest: int) -> np.ndarray:
    """Where each sentence starts, with more cuts inside the long ones, and the end."""
    bounds = words.sentence_bounds()
    places = np.arange(len(words)) - bounds[words.sentence]
    return np.append(np.flatnonzero(places % longest == 0), len(words))


def _window(
    words: Words, edges: np.ndarray, spans: np.ndarray, types: np.ndarray, owners: np.ndarray
) -> Window:
    first, end = int(edges[0]), int(edges[-1])
    numbers: dict[int, int] = {}
    entity = np.array([numbers.setdefault(owner, len(numbers)) for owner in owners.tolist()])
    step = np.searchsorted(edges, spans[:, 0], side="right") - 1
    rank = np.tril((entity[:, None] == entity) & (step[:, None] == step), -1).sum(1)
    starts, ends = (spans.clip(max=end) - first).T
    sentence = words.sentence[first:end]
    return Window(
        first,
        int(sentence[0]),
        sentence - sentence[0],
        np.diff(edges),
        np.stack([starts, ends, types, entity, step, rank]),
        np.array(list(numbers)),
    )


def batch_windows(
    windows: Sequence[Window], word_bases: Sequence[int], entity_bases: Sequence[int]
) -> Windows:
    """The bases say where each window's document starts among the batch's words and entities."""
    sentence = pad([w.sentence for w in windows], -1)
    starts, ends, types, entity, step, rank = pad([w.mentions.T for w in windows], -1).T.swapaxes(
        1, 2
    )
    firsts = np.add(word_bases, [w.first_word for w in windows])[:, None]
    rows = np.where(sentence < 0, 0, firsts + np.arange(sentence.shape[1]))
    slots = pad([w.entities + base for w, base in zip(windows, entity_bases)], -1)
    steps = _lay_out(pad([w.step_lengths for w in windows], 0), step, rank)
    n_sentences = int(sentence.max()) + 1
    return Windows(
        rows,
        sentence,
        starts.clip(0),
        ends.clip(0),
        types.clip(0),
        entity,
        slots,
        n_sentences,
        steps,
    )


def _lay_out(lengths: np.ndarray, mention_step: np.ndarray, mention_rank: np.ndarray) -> Steps:
    widths = lengths.max(0)
    step = np.repeat(np.arange(len(widths)), widths)
    place = np.arange(len(step)) - (np.cumsum(widths) - widths)[step]
    real = place < lengths[:, step]
    words = np.where(real, (np.cumsum(lengths, 1) - lengths)[:, step] + place, 0)
    columns = np.zeros((len(lengths), lengths.sum(1).max()), np.int64)
    row, column = np.nonzero(real)
    columns[row, words[row, column]] = column
    writes = np.zeros(len(widths), np.int64)
    np.maximum.at(writes, mention_step, mention_rank + 1)
    return Steps(
        words,
        columns,
        lengths,
        tuple(widths.tolist()),
        tuple(writes.tolist()),
        mention_step,
        mention_rank,
    )


def pad(arrays: Sequence[np.ndarray], fill: int) -> np.ndarray:
    """Stack arrays that differ in their first dimension."""
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    padded = np.full(shape, fill, arrays[0].dtype)
    for row, array in zip(padded, arrays):
        row[: len(array)] = array
    return padded
