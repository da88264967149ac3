"""Cutting Docs into windows of word pieces."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from spacy.tokens import Doc
from tokenizers import Tokenizer

from ..annotations.words import word_shapes
from ..nn.encoder import Pieces

MAX_PIECES_PER_TOKEN = 24
_CACHE_SIZE = 50_000
_PLAIN_QUOTES = str.maketrans("‘’‚‛´`“”„‟«»", "''''''\"\"\"\"\"\"")


class PieceCutter:
    """Splits each token on its own, so white space and the style of quotes change no piece."""

    def __init__(self, tokenizer_json: str) -> None:
        self._json = tokenizer_json
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a user's "[SEP]" is only text
        sample = self._tokenizer.encode("a")
        plain = np.flatnonzero(np.array(sample.special_tokens_mask) == 0)
        self._prefix, self._suffix = sample.ids[: plain[0]], sample.ids[plain[-1] + 1 :]
        self._cache: dict[int, list[int]] = {}

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return PieceCutter, (self._json,)

    def __call__(self, docs: Sequence[Doc], window: int, overlap: int) -> Pieces:
        """`window` counts the special pieces too. Neighbouring windows share `overlap` or more."""
        n_tokens = sum(len(doc) for doc in docs)
        lead, trail = len(self._prefix), len(self._suffix)
        windows, base = [], 0
        for doc in docs:
            ids, tokens = self._split(doc)
            shapes = word_shapes(doc)[tokens]
            for start, end, first, last in cut_windows(len(ids), window - lead - trail, overlap):
                taken = np.full(end - start, n_tokens)
                taken[first - start : last - start] = tokens[first:last] + base
                windows.append((ids[start:end], shapes[start:end], taken))
            base += len(doc)
        length = max((len(window[0]) for window in windows), default=0) + lead + trail
        table = np.zeros((3, len(windows), length), dtype=np.int64)
        table[2] = n_tokens
        mask = np.zeros(table.shape[1:], dtype=bool)
        for i, columns in enumerate(windows):
            end = lead + len(columns[0])
            table[:, i, lead:end] = columns
            table[0, i, :lead], table[0, i, end : end + trail] = self._prefix, self._suffix
            mask[i, : end + trail] = True
        all_ids, all_shapes, all_tokens = torch.from_numpy(table)
        return Pieces(all_ids, all_shapes, torch.from_numpy(mask), all_tokens, n_tokens)

    def _split(self, doc: Doc) -> tuple[np.ndarray, np.ndarray]:
        """The Doc's pieces, and the token of each."""
        if len(self._cache) > _CACHE_SIZE:
            self._cache = {}
        cache, orths = self._cache, doc.to_array("ORTH").tolist()
        for orth in set(orths).difference(cache):
            cache[orth] = self._encode(doc.vocab.strings[orth])
        pieces = [cache[orth] for orth in orths]
        tokens = np.repeat(np.arange(len(doc)), np.fromiter(map(len, pieces), np.int64))
        return np.fromiter(chain.from_iterable(pieces), np.int64), tokens

    def _encode(self, text: str) -> list[int]:
        text = " ".join(text.translate(_PLAIN_QUOTES).split())
        if not text:
            return []
        return self._tokenizer.encode(" " + text, add_special_tokens=False).ids[
            :MAX_PIECES_PER_TOKEN
        ]


def cut_windows(length: int, window: int, overlap: int) -> list[tuple[int, int, int, int]]:
    """The fewest equal windows over `length` items, as (start, end, first, last).

    The parts from `first` up to `last` tile the items, each inside its own window.
    """
    if length <= window:
        return [(0, length, 0, length)] if length else []
    count = -(-(length - overlap) // (window - overlap))
    size = -(-(length + (count - 1) * overlap) // count)
    starts = [i * (length - size) // (count - 1) for i in range(count)]
    seams = [0, *((a + size + b) // 2 for a, b in zip(starts, starts[1:])), length]
    return [(start, start + size, seams[i], seams[i + 1]) for i, start in enumerate(starts)]
