"""Splitting tokens that hold several words, so that results do not depend on them."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..annotations.views import span_at

EVENT_TYPES_KEY = "event_types"
_DASH = re.compile("([–—])")
_SEVERAL_WORDS = re.compile(r"\S\s+\S|\w[–—]|[–—]\w")


def with_plain_tokens(doc: Doc, tokenize: Callable[[str], Doc]) -> Doc:
    """The Doc, or a copy of its text, sentences and features in finer tokens.

    It undoes merging, as by `merge_entities`, and splits ranges such as "1867–1934", which spaCy
    keeps whole.
    """
    strings = doc.vocab.strings
    shapes = set(doc.to_array("SHAPE").tolist())
    if not any(_SEVERAL_WORDS.search(strings[shape]) for shape in shapes):
        return doc
    words: list[str] = []
    spaces: list[bool] = []
    for token in tokenize(doc.text):
        parts = list(filter(None, _DASH.split(token.text)))
        words += parts
        spaces += [False] * (len(parts) - 1) + [bool(token.whitespace_)]
    plain = Doc(doc.vocab, words=words, spaces=spaces)
    if doc.has_annotation("SENT_START"):
        opens = np.isin(plain.to_array("IDX"), [sentence.start_char for sentence in doc.sents])
        flags: Any = np.where(opens, 1, -1).astype(np.uint64)
        plain.from_array(["SENT_START"], flags)
    _copy_features(doc, plain)
    return plain


def _copy_features(doc: Doc, plain: Doc) -> None:
    """A finer token has the tags of the token that it lies in."""
    plain.cats = doc.cats
    tags: Any = [name for name in ("POS", "MORPH") if doc.has_annotation(name)]
    if tags:
        rows = np.searchsorted(doc.to_array("IDX"), plain.to_array("IDX"), side="right") - 1
        values: Any = doc.to_array(tags)[rows]
        plain.from_array(tags, values)
    if EVENT_TYPES_KEY in doc.spans:
        plain.spans[EVENT_TYPES_KEY] = [
            span_at(plain, span.start_char, span.end_char, span.label_)
            for span in doc.spans[EVENT_TYPES_KEY]
        ]
