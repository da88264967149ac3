"""Mentions as ranges of words: from the tagger, from the Doc's spans, or from stored entities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc, Span

from ...annotations.assign import span_id
from ...annotations.records import EntityRecord, Mention
from ...annotations.words import Words
from ...errors import RknnError
from ...nn.relations.mentions import BEGIN, INSIDE, OUTSIDE

# spaCy's English labels as DocRED's, which counts a nationality as a place.
SPACY_TYPES = {
    "PERSON": "PER",
    **dict.fromkeys(["GPE", "FAC", "NORP"], "LOC"),
    "DATE": "TIME",
    **dict.fromkeys(["CARDINAL", "ORDINAL", "MONEY", "PERCENT", "QUANTITY"], "NUM"),
    **dict.fromkeys(["EVENT", "LANGUAGE", "LAW", "PRODUCT", "WORK_OF_ART"], "MISC"),
}


@dataclass(frozen=True)
class MentionTable:
    """Mentions in text order, one item each."""

    records: list[Mention]
    spans: np.ndarray  # (M, 2) words
    types: np.ndarray  # from 1; 0 for a label that the model does not know
    owners: list  # an id, an entity's number, or None

    def __len__(self) -> int:
        return len(self.records)


def tabulate(
    words: Words, mentions: Sequence[Mention], owners: Sequence, types: Sequence[str]
) -> MentionTable:
    """A mention that ends inside a word takes the whole word. A blank one is left out."""
    numbers = {name: i for i, name in enumerate(types, 1)}
    spans = words.locate(np.array([m[:2] for m in mentions]))
    order = [i for i in np.lexsort(spans.T[::-1]).tolist() if spans[i, 0] < spans[i, 1]]
    records = [mentions[i] for i in order]
    kinds = [numbers.get(m.label) or numbers.get(SPACY_TYPES.get(m.label, ""), 0) for m in records]
    return MentionTable(
        records, spans[order], np.array(kinds, np.int64), [owners[i] for i in order]
    )


def tabulate_entities(
    words: Words, entities: Sequence[EntityRecord], types: Sequence[str]
) -> MentionTable:
    owners = [i for i, entity in enumerate(entities) for _ in entity.mentions]
    return tabulate(words, [m for entity in entities for m in entity.mentions], owners, types)


def check_source(source: str) -> None:
    if source not in ("model", "ents") and not (source.startswith("spans:") and source[6:]):
        raise RknnError(f"mentions must be 'model', 'ents' or 'spans:KEY', not {source!r}.")


def tabulate_source(doc: Doc, words: Words, source: str, types: Sequence[str]) -> MentionTable:
    """The mentions in `doc.ents` or in a span group, each with its id if it has one."""
    key = source.removeprefix("spans:")
    if source != "ents" and key not in doc.spans and len(words):
        raise RknnError(
            f"mentions = '{source}', but this Doc has no doc.spans['{key}']. Put the component "
            "that fills it earlier in the pipeline, or assign it, as [] if there are none."
        )
    spans: Iterable[Span] = doc.ents if source == "ents" else doc.spans.get(key, ())
    found = dict.fromkeys((Mention(s.start_char, s.end_char, s.label_), span_id(s)) for s in spans)
    return tabulate(words, [mention for mention, _ in found], [id_ for _, id_ in found], types)


def decode_tags(
    doc: Doc, words: Words, boundaries: np.ndarray, type_scores: np.ndarray, types: Sequence[str]
) -> MentionTable:
    """The tagger's mentions, with the ids of any `doc.ents` that have the same characters.

    boundaries: (words, 3) probabilities; type_scores: (words, types) log probabilities
    """
    inside = boundaries[:, OUTSIDE] < 0.5
    continues = inside & np.roll(inside, 1) & (boundaries[:, INSIDE] > boundaries[:, BEGIN])
    for i in words.sentence_bounds()[:-1].tolist():
        # "Yahoo! Inc." fools a sentence splitter, but no name runs from a heading into the text.
        continues[i] &= i > 0 and words.doc[int(words.rows[i - 1])].is_punct
    firsts = np.flatnonzero(inside & ~continues)
    ends = np.flatnonzero(inside & ~np.append(continues[1:], False)) + 1
    # A lone "the" or bracket is a piece that broke off a name.
    flags = words.doc.to_array(["IS_STOP", "IS_LOWER", "IS_PUNCT", "LIKE_NUM"]).astype(bool)
    stop, lower, punct, number = flags[words.rows[firsts]].T
    whole = (ends - firsts > 1) | ~(punct | (stop & lower & ~number))
    firsts, ends = firsts[whole], ends[whole]
    totals = np.cumsum(np.pad(type_scores, ((1, 0), (0, 0))), axis=0, dtype=np.float64)
    kinds = (totals[ends] - totals[firsts]).argmax(1)
    mentions = [
        Mention(start, end, types[kind])
        for start, end, kind in zip(
            words.starts[firsts].tolist(), words.ends[ends - 1].tolist(), kinds.tolist()
        )
    ]
    ids = {(ent.start_char, ent.end_char): span_id(ent) for ent in doc.ents}
    spans = np.stack([firsts, ends], axis=1)
    return MentionTable(mentions, spans, kinds + 1, [ids.get(m[:2]) for m in mentions])


def span_certainty(boundaries: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The chance that each of the (M, 2) spans is a mention with just those ends."""
    padded = np.pad(boundaries, ((1, 1), (0, 0))).astype(np.float64)
    padded[[0, -1], OUTSIDE] = 1
    firsts, ends = spans.T + 1
    opens = padded[firsts, BEGIN] + padded[firsts, INSIDE] * padded[firsts - 1, OUTSIDE]
    totals = np.cumsum(np.log(padded[:, INSIDE].clip(min=1e-9)))
    return opens * np.exp(totals[ends - 1] - totals[firsts]) * (1 - padded[ends, INSIDE])


def encode_tags(n_words: int, table: MentionTable) -> tuple[np.ndarray, np.ndarray]:
    """Each word's boundary and type. Of overlapping mentions the tagger learns the longest."""
    boundaries, types = np.full(n_words, OUTSIDE), np.full(n_words, -1)
    for i in np.argsort(table.spans[:, 0] - table.spans[:, 1], kind="stable").tolist():
        first, end = table.spans[i].tolist()
        if not boundaries[first:end].any():
            boundaries[first], boundaries[first + 1 : end] = BEGIN, INSIDE
            types[first:end] = table.types[i] - 1
    return boundaries, types


def neighbours(n_words: int) -> np.ndarray:
    """Whether each word of a document has a word before it, and after it."""
    flags = np.ones((n_words, 2), np.float32)
    flags[:1, 0] = flags[-1:, 1] = 0
    return flags
