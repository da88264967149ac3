"""From a checked record to a Doc whose tokens start and end where every gold span does."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import store
from ..annotations.records import Graph, Offsets
from ..errors import RknnError
from .record import Record, Syntax, trim


def blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise RknnError(
            f"spaCy cannot tokenise the language '{lang}'. Give a code such as en or de, or xx "
            f"for any language. The cause: {' '.join(str(error).split())}"
        ) from error


def build_doc(record: Record, nlp: Language) -> Doc:
    text = record.text
    words = record.words
    if words is None:
        words = [(token.idx, token.idx + len(token)) for token in nlp.tokenizer(text)]
    cuts = sorted({edge for span in _gold_spans(record) for edge in span[:2]})
    tokens = _fill_gaps(text, [piece for word in words for piece in _cut(text, word, cuts)])
    starts = [start for start, _ in tokens]
    columns = _syntax(record.syntax, words, starts) if record.syntax else {}
    if record.sentences and "heads" not in columns:
        trimmed = sorted(trim(text, *sentence) for sentence in record.sentences)
        firsts = [bisect_left(starts, start) for start, end in trimmed if start < end]
        opens = {0, *firsts[1:]}  # white space belongs to the sentence before it, or to the first
        columns["sent_starts"] = [i in opens for i in range(len(tokens))]
    doc = Doc(
        nlp.vocab,
        words=[text[start:end] for start, end in tokens],
        spaces=[end < after for (_, end), after in zip(tokens, [*starts[1:], len(text)])],
        **columns,
    )
    if record.id is not None:
        doc.user_data["id"] = record.id
    graph = None if record.facts is None else Graph(tuple(record.entities or ()), (*record.facts,))
    layers: list[tuple[store.Layer[Any], Any]] = [
        (store.ENTITIES, record.entities),
        (store.RELATIONS, graph),
        (store.EVENT_MENTIONS, record.event_mentions),
        (store.EVENT_CLUSTERS, record.event_clusters),
        (store.EVENT_PRONOUNS, record.event_pronouns),
    ]
    for layer, value in layers:
        if value is not None:
            layer.write(doc, value, coverage=record.coverage_of(layer.name))
    return doc


def _gold_spans(record: Record) -> Iterator[tuple[Any, ...]]:
    for entity in record.entities or ():
        yield from entity.mentions
    for fact in record.facts or ():
        yield from fact.evidence
    for mention in record.event_mentions or ():
        yield from (mention, mention.extent or mention)
    for cluster in record.event_clusters or ():
        yield from cluster
    for link in record.event_pronouns or ():
        yield from (link.pronoun, link.antecedent, link.clause)


def _cut(text: str, word: Offsets, cuts: Sequence[int]) -> Iterator[Offsets]:
    """The word's pieces between cuts, without white space at their edges."""
    start, end = word
    inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
    for piece in pairwise([start, *inside, end]):
        start, end = trim(text, *piece)
        if start < end:
            yield start, end


def _fill_gaps(text: str, words: Sequence[Offsets]) -> list[Offsets]:
    """Add a token for whatever lies between words, beyond the one space that a word may own."""
    tokens = []
    done = 0
    for start, end in [*words, (len(text), len(text))]:
        if 0 < done < start and text[done] == " ":
            done += 1
        if done < start:
            tokens.append((done, start))
        if start < end:
            tokens.append((start, end))
        done = end
    return tokens


def _syntax(
    syntax: Sequence[Syntax], words: Sequence[Offsets], starts: Sequence[int]
) -> dict[str, Any]:
    """Doc's arguments. Tokens that start no word hang on the word before them."""
    places = [bisect_left(starts, start) for start, _ in words]
    rows = dict(zip(places, syntax))
    tokens = []
    for i in range(len(starts)):
        last = bisect_right(places, i) - 1
        tokens.append(rows.get(i) or Syntax("", "SPACE", "_SP", "", max(last, 0), "dep"))
    lemmas, pos, tags, morphs, heads, deps = map(list, zip(*tokens))
    columns: dict[str, Any] = {"lemmas": lemmas, "pos": pos, "tags": tags, "morphs": morphs}
    if None not in heads:
        columns |= {"heads": [places[head] for head in heads], "deps": deps}
    return columns
