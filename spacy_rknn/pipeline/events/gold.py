"""A reference Doc's event annotations, as places among the words that the model reads."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...annotations import store
from ...annotations.records import Coverage, EventMention, Offsets
from ...annotations.words import Words
from ...nn.events.batch import TAGS
from .inputs import coarse_tags, is_punctuation

PRONOUN_LABEL = "pronoun"
_CONNECTIVES = ("cc", "mark")


def read_gold(layer: store.Layer[Any], doc: Doc) -> tuple[Any, Coverage | None]:
    """A layer's records and coverage. Predictions are not gold."""
    if layer.is_predicted(doc):
        return (), None
    return layer.read(doc) or (), layer.coverage(doc)


class Gold:
    """A span inside a word takes the whole word, and one that touches no word is left out."""

    def __init__(self, words: Words, reference: Doc) -> None:
        self.words, self.reference = words, reference
        self.mentions, self.mention_coverage = read_gold(store.EVENT_MENTIONS, reference)
        self.clusters, self.cluster_coverage = read_gold(store.EVENT_CLUSTERS, reference)
        self.links, self.link_coverage = read_gold(store.EVENT_PRONOUNS, reference)

    @property
    def annotated(self) -> bool:
        return any((self.mention_coverage, self.cluster_coverage, self.link_coverage))

    def known(self, coverage: Coverage | None) -> np.ndarray:
        """The words of which a missing annotation means "no"."""
        if coverage is None or not coverage.complete:
            return np.zeros(len(self.words), bool)
        return self.words.covered(coverage.regions)

    def place(self, offsets: Offsets) -> range:
        return range(*self.words.locate(np.array(offsets))[0])

    @cached_property
    def pronouns(self) -> set[Offsets]:
        """Left to the pronoun scorer. A corpus without pronoun links has them as triggers."""
        if self.link_coverage is None:
            return set()
        labelled = {(m.start, m.end) for m in self.mentions if m.label == PRONOUN_LABEL}
        return labelled | {link.pronoun for link in self.links}

    @cached_property
    def triggers(self) -> list[EventMention]:
        listed = {(m.start, m.end): m for m in self.mentions}
        for offsets in (offsets for cluster in self.clusters for offsets in cluster):
            listed.setdefault(offsets, EventMention(*offsets))
        return [m for key, m in listed.items() if key not in self.pronouns and self.place(key)]

    @cached_property
    def antecedents(self) -> dict[int, set[int]]:
        """For each event pronoun's word, the earlier words that mention its event."""
        events: dict[Offsets, set[Offsets]] = defaultdict(set)
        for cluster in self.clusters:
            events.update(dict.fromkeys(cluster, set(cluster)))
        for link in sorted(self.links):
            event = events[link.antecedent]
            event.update((link.antecedent, link.pronoun))
            events.setdefault(link.pronoun, event)
        return {
            place[0]: {w for m in events[link.antecedent] for w in self.place(m) if w < place[0]}
            for link in self.links
            if (place := self.place(link.pronoun))
        }

    def event_chains(self) -> list[list[int]]:
        return [sorted({p[0] for p in map(self.place, c) if p}) for c in self.clusters]

    def entity_chains(self) -> list[list[int]]:
        """Each entity's mentions by their heads, or by their last words if there is no parse."""
        parsed = self.reference.has_annotation("DEP")

        def head(start: int, end: int) -> range:
            span = self.reference.char_span(start, end, alignment_mode="expand") if parsed else None
            return self.place((span.root.idx, span.root.idx + 1) if span else (start, end))

        entities = read_gold(store.ENTITIES, self.reference)[0]
        chains = (entity.mentions for entity in entities if len(entity.mentions) > 1)
        return [sorted({p[-1] for m in chain if (p := head(m.start, m.end))}) for chain in chains]

    @cached_property
    def _tokens(self) -> np.ndarray:
        """The reference's token at the start of each word."""
        starts = self.reference.to_array("IDX").astype(np.int64)
        return np.searchsorted(starts, self.words.starts, side="right") - 1

    def tags(self) -> np.ndarray:
        return coarse_tags(self.reference)[self._tokens]

    def clauses(self) -> dict[int, tuple[int, int]]:
        """The first and last word of what a word heads, less the punctuation at its ends.

        An annotated extent comes before a verb's subtree. A clause that is only its trigger
        counts as not annotated.
        """
        extents: dict[int, range] = {}
        if self.reference.has_annotation("DEP"):
            for word in np.flatnonzero(self.tags() == TAGS.index("VERB")).tolist():
                verb = self.reference[int(self._tokens[word])]
                first, last = verb.left_edge, verb.right_edge
                while first.i < verb.i and (first.is_punct or first.dep_ in _CONNECTIVES):
                    first = first.nbor()
                extents[word] = self.place((first.idx, last.idx + len(last)))
        marked = [((m.start, m.end), m.extent) for m in self.triggers if m.extent]
        marked += [link[1:3] for link in self.links if link.clause != link.antecedent]
        extents.update({p[0]: self.place(extent) for at, extent in marked if (p := self.place(at))})
        plain = ~is_punctuation(self.words)
        inner = {
            word: [w for w in extent if plain[w] or w == word]
            for word, extent in extents.items()
            if word in extent
        }
        return {word: (extent[0], extent[-1]) for word, extent in inner.items()}
