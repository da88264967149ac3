"""A Doc as the models read it: words without white space, in sentences."""

from dataclasses import dataclass

import numpy as np
from spacy.pipeline import Sentencizer
from spacy.strings import get_string_id
from spacy.tokens import Doc

from .records import Offsets

_ENDERS = np.array([get_string_id(c) for c in Sentencizer.default_punct_chars], dtype=np.uint64)
_QUOTES = np.array([get_string_id(c) for c in '"“”'], dtype=np.uint64)
_SHAPE_FLAGS: list[int | str] = [
    "IS_PUNCT",
    "IS_DIGIT",
    "IS_LOWER",
    "IS_TITLE",
    "IS_UPPER",
    "IS_ALPHA",
]
N_SHAPES = len(_SHAPE_FLAGS) + 1


@dataclass(frozen=True)
class Words:
    """Each array has one item per word. Line breaks and extra spaces change only the offsets."""

    doc: Doc
    rows: np.ndarray  # the word's token index in `doc`
    starts: np.ndarray
    ends: np.ndarray
    sentence: np.ndarray  # numbered from 0

    def __len__(self) -> int:
        return len(self.rows)

    def sentence_bounds(self) -> np.ndarray:
        """Each sentence's first word, and then the number of words."""
        return np.append(np.flatnonzero(np.diff(self.sentence, prepend=-1)), len(self))

    def sentence_offsets(self) -> list[Offsets]:
        bounds = self.sentence_bounds()
        return list(zip(self.starts[bounds[:-1]].tolist(), self.ends[bounds[1:] - 1].tolist()))

    def locate(self, offsets: np.ndarray) -> np.ndarray:
        """(n, 2) character ranges as (n, 2) ranges of the words that they touch.

        A range inside a word takes the whole word. One that touches no word comes out empty.
        """
        offsets = np.asarray(offsets, dtype=np.int64).reshape(-1, 2)
        first = np.searchsorted(self.ends, offsets[:, 0], side="right")
        last = np.searchsorted(self.starts, offsets[:, 1], side="left")
        return np.stack([first, np.maximum(first, last)], axis=1)

    def offsets(self, first: int, end: int) -> Offsets:
        """The characters of the words from `first` up to `end`."""
        return int(self.starts[first]), int(self.ends[end - 1])

    def covered(self, regions: tuple[Offsets, ...] | None) -> np.ndarray:
        """Which words lie in a coverage's regions."""
        inside = np.full(len(self), regions is None)
        for first, end in self.locate(np.array(regions or ())):
            inside[first:end] = True
        return inside


def split_words(doc: Doc) -> Words:
    """The Doc's words, in its own sentences if it has them. The Doc is not changed."""
    table = doc.to_array(["IDX", "LENGTH", "IS_SPACE", "SENT_START"]).astype(np.int64)
    table = table.reshape(-1, 4)
    rows = np.flatnonzero(table[:, 2] == 0)
    if len(doc) > 1 and doc.has_annotation("SENT_START"):
        opens = table[:, 3] == 1
    else:
        opens = _guess_sentence_starts(doc, rows)
    sentence = np.unique(np.cumsum(opens)[rows], return_inverse=True)[1]
    return Words(doc, rows, table[rows, 0], table[rows, 0] + table[rows, 1], sentence)


def word_shapes(doc: Doc) -> np.ndarray:
    """Each token's letter case or kind, below `N_SHAPES`: what an uncased encoder cannot see."""
    flags = doc.to_array(_SHAPE_FLAGS).reshape(len(doc), len(_SHAPE_FLAGS)).astype(bool)
    return np.where(flags.any(axis=1), flags.argmax(axis=1), N_SHAPES - 1)


def _guess_sentence_starts(doc: Doc, rows: np.ndarray) -> np.ndarray:
    """Which tokens open a sentence.

    spaCy's sentencizer gives other answers when a line break follows a full stop, and runs on
    past blank lines and past a final "Inc.".
    """
    opens = np.zeros(len(doc), dtype=bool)
    columns: list[int | str] = ["ORTH", "IS_SPACE", "IS_STOP", "IS_TITLE"]
    orth, space, stop, title = doc.to_array(columns).reshape(-1, 4).T
    for i in np.flatnonzero(space).tolist():
        opens[i] = doc[i].text.count("\n") > 1
    for k in np.flatnonzero(stop[rows[1:]] & title[rows[1:]]).tolist():
        before = doc[int(rows[k])]
        opens[rows[k + 1]] = before.text.endswith(".") and not before.is_punct
    ender = np.isin(orth[rows], _ENDERS)
    quote = np.isin(orth[rows], _QUOTES)
    unquote = quote & (np.cumsum(quote) % 2 == 0)
    for k in np.flatnonzero(ender[:-1] & ~ender[1:]).tolist():
        after = k + 1
        while after < len(rows) and not ender[after]:
            if not _closes(doc, int(rows[after]), bool(unquote[after])):
                break
            after += 1
        if after < len(rows) and not ender[after]:
            opens[rows[after]] = after == k + 1 or not doc[int(rows[after])].is_lower
    return opens


def _closes(doc: Doc, i: int, unquote: bool) -> bool:
    """Whether a token belongs to the sentence before it. A quote with space on both sides does if
    `unquote` says that one is open."""
    token, before = doc[i], doc[i - 1]
    glued = not before.whitespace_ and not before.is_space
    loose = bool(token.whitespace_) or i + 1 == len(doc) or doc[i + 1].is_space
    return token.is_punct and (glued or token.text in ",;)]" or (unquote and loose))
