import numpy as np
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn.annotations.records import Mention
from spacy_rknn.annotations.words import split_words
from spacy_rknn.models.pieces import cut_windows as cut_pieces
from spacy_rknn.pipeline.relations.mentions import tabulate
from spacy_rknn.pipeline.relations.windows import MOST_MENTIONS, cut_windows

NLP = spacy.blank("en")


@given(st.lists(st.integers(1, 200), min_size=1, max_size=30), st.integers(32, 600), st.data())
def test_every_mention_is_in_a_window_of_bounded_size(lengths, size, data):
    words = split_words(NLP(" ".join("a " * n + "." for n in lengths)))
    places = range(0, len(words), data.draw(st.integers(1, 40)))
    mentions = [Mention(*words.offsets(i, i + 1), "T") for i in places]
    table = tabulate(words, mentions, list(range(len(mentions))), ["T"])
    windows = cut_windows(words, table, np.array(table.owners), size)
    assert {e for w in windows for e in w.entities} == set(table.owners)
    assert all(len(w.sentence) <= size and len(w.entities) <= MOST_MENTIONS for w in windows)
    assert sum(len(w.sentence) for w in windows) <= 4 * len(words)


@given(st.integers(0, 3000), st.integers(14, 510), st.data())
def test_every_word_piece_is_taken_from_exactly_one_window(length, window, data):
    windows = cut_pieces(length, window, data.draw(st.integers(0, window // 2)))
    assert [i for _, _, first, last in windows for i in range(first, last)] == list(range(length))
    assert all(a <= first <= last <= b <= min(a + window, length) for a, b, first, last in windows)
