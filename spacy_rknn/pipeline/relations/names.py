"""How two mentions' names compare."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ...nn.relations.inputs import Links
from .mentions import MentionTable

_WORD = re.compile(r"\w+")


class Names:
    """The mentions' names without case, punctuation or spacing."""

    def __init__(self, text: str, table: MentionTable) -> None:
        self.table = table
        cased = [_WORD.findall(text[m.start : m.end]) or [text[m.start]] for m in table.records]
        self.words = [[word.casefold() for word in name] for name in cased]
        self.keys = ["".join(words) for words in self.words]
        self.initials = [_initials(name) for name in cased]

    def links(self, chosen: np.ndarray, pairs: np.ndarray) -> Links:
        """The linker's input for (P, 2) `pairs` of places in `chosen`, which lists mentions."""
        spans = self.table.spans[chosen]
        lengths = spans[:, 1] - spans[:, 0]
        offsets = np.cumsum(lengths) - lengths
        rows = np.repeat(spans[:, 0] - offsets, lengths) + np.arange(lengths.sum())
        return Links(rows, offsets, pairs, self._compare(chosen.tolist(), *pairs.T))

    def _compare(self, chosen: Sequence[int], a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Symmetric features of the pairs. The first says whether the names are equal."""
        words, codes = [self.words[i] for i in chosen], _Codes()
        bags = np.zeros((len(chosen), sum(map(len, words))), np.float32)
        bags[np.repeat(range(len(words)), list(map(len, words))), codes.of(*words)] = 1
        shared, size = (bags @ bags.T)[a, b], bags.sum(1)
        key, initials = (codes.of(x[i] for i in chosen) for x in (self.keys, self.initials))
        first, last = (codes.of(name[i] for name in words) for i in (0, -1))
        stem = codes.of(self.keys[i][:3] for i in chosen)
        types, spans = self.table.types[chosen], self.table.spans[chosen]
        gap = np.maximum(spans[a, 0] - spans[b, 1], spans[b, 0] - spans[a, 1])
        shorter = np.minimum(size[a], size[b])
        features = [
            key[a] == key[b],
            shared == shorter,
            shared / (size[a] + size[b] - shared),
            shared > 0,
            first[a] == first[b],
            last[a] == last[b],
            (key[a] == initials[b]) | (key[b] == initials[a]),
            stem[a] == stem[b],
            shorter == 1,
            size[a] == size[b],
            # The type found for a lone word of a longer name, such as a surname, is unreliable.
            (types[a] == types[b]) | ((shorter == 1) & (shared == 1)),
            gap <= 2,
            np.log1p(gap.clip(0, 400)) / 6,
        ]
        return np.stack(features, axis=1, dtype=np.float32)


class _Codes(dict[Hashable, int]):
    def of(self, *groups: Iterable[Hashable]) -> np.ndarray:
        return np.array([self.setdefault(x, len(self)) for xs in groups for x in xs], np.int64)


def _initials(name: Sequence[str]) -> str:
    """The acronym of a name of several words, or a string that equals no name."""
    letters = [word[0] for word in name if not word.islower()] or [word[0] for word in name]
    return "".join(letters).casefold() if len(letters) > 1 else " "


def all_pairs(n: int) -> np.ndarray:
    return np.argwhere(np.tri(n, k=-1, dtype=bool))
