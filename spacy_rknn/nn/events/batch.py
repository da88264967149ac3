"""What the event network reads and learns from. The words of all documents lie end to end.

The pipe fills these with NumPy arrays, and the shim turns those into tensors.
"""

from dataclasses import dataclass
from typing import Any

Array = Any

TAGS = (
    *("", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"),
    *("PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
FEATURES = ("pos", "tense", "event_type", "text_type")
FEATURE_VALUES = 64
FEATURE_WIDTH = 20
CLAUSE_REACH = 64
EVENT, ENTITY = 0, 1  # the kinds of link that a pronoun can make


@dataclass
class Text:
    lengths: tuple[int, ...]  # of the documents
    before: Array  # (words,) how many words precede this one in its document
    after: Array  # (words,) and how many follow it
    sentence: Array  # (words,)
    form: Array  # (words,) equal for equal words, whatever their case
    stem: Array  # (words,) equal for words that begin alike
    characters: Array  # (words, bytes or 0)
    features: Array  # (words, len(FEATURES)); 0 where the Doc lacks one


@dataclass
class Targets:
    """A row of zeros, or a weight of zero, teaches nothing.

    Gold marks every right choice with 1, and the model may pick any. Where `soft` is set, the
    values are a teacher's probabilities, which the model must match.
    """

    text: Text
    soft: Array  # (words,)
    tags: Array  # (words,) places in TAGS
    triggers: Array  # (words, 1 + max_width) no trigger starts here, or one of each width

    anaphors: Array  # (anaphors,) words
    anaphor_weights: Array  # (anaphors,)
    antecedents: Array  # (anaphors, 1 + 2 * reach) none; then by distance, EVENT and ENTITY

    linkable: Array  # (words,) whether it is known which triggers this word corefers with
    ranks: Array  # (kept,) the places that survive pruning, once each document is sorted by score
    clusters: Array  # (words,) a number for each gold trigger, shared if they corefer; else 0
    link_distances: Array  # (words, links) a teacher's likeliest antecedents of a trigger
    link_shares: Array  # (words, links)

    clause_heads: Array  # (clauses,) words
    clause_sides: Array  # (clauses, 2) how many words lie to the left and to the right
