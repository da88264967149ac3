"""The model-labelled pronouns and event chains in assets/ as Docs. They mark no clauses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, repeat

from spacy.language import Language
from spacy.tokens import Doc

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Coverage, EventMention, Offsets, PronounLink

from ..assets import checksum, read_asset
from .passages import Sentences, cut, detokenise

CHUNK_WORDS, CONTEXT_WORDS = 200, 80
WORD = re.compile(r"\w+?(?=n['’]t\b)|\w+")
Labels = dict[int, int | None]  # a pronoun's antecedent, or None if it could not be decided


def read_masc_labels(asset: str) -> Iterator[tuple[str, int, Labels]]:
    """Each file's name, how many of its words were read, and its event pronouns."""
    for name, words, pairs in (line.split("\t") for line in read_asset(asset)):
        yield name, int(words), _labels(pairs)


def masc_docs(nlp: Language, sentences: Sentences, n_words: int, labels: Labels) -> Iterator[Doc]:
    """Chunks of the words read. Each opens with context, whose pronouns are not annotated."""
    tokens = [token for sentence in sentences for token in sentence]
    opens = [0, *accumulate(map(len, sentences))]
    for run in cut(sentences, repeat(CHUNK_WORDS)):
        own = range(opens[run.start], min(opens[run.stop], n_words))
        if not own:
            return
        first = next(start for start in opens if start >= own.start - CONTEXT_WORDS)
        text, starts = detokenise(tokens[first : own.stop])
        at = {i: (start, start + len(tokens[i])) for i, start in enumerate(starts, first)}
        links = {at[p]: at[a] for p, a in labels.items() if p in at and a in at}
        unknown = [at[p] for p in sorted(labels) if p in own and at[p] not in links]
        yield _annotated(nlp, text, links, _around(unknown, at[own.start][0], len(text)))


def passage_docs(nlp: Language, passages: Iterable[str], asset: str) -> Iterator[Doc]:
    """The passages that `asset` has labels for. It knows each by its checksum."""
    by_sum = {checksum(text): text for text in passages}
    for key, _, pairs in (line.partition("\t") for line in read_asset(asset)):
        if (text := by_sum.get(key)) is not None:
            at = {word.start(): word.span() for word in WORD.finditer(text)}
            labels = sorted(_labels(pairs).items())
            links = {at[p]: at[a] for p, a in labels if a is not None}
            unknown = [at[p] for p, a in labels if a is None]
            yield _annotated(nlp, text, links, _around(unknown, 0, len(text)))


def written_docs(nlp: Language, asset: str) -> Iterator[Doc]:
    """One passage a line. `*word*` is the antecedent of each `[pronoun]` up to the next one."""
    for line in read_asset(asset):
        text, links, antecedent = "", {}, (0, 0)
        for part in re.split(r"(\*\w+\*|\[\w+\])", line):
            place = (len(text), len(text) + len(part) - 2)
            if part.startswith("*"):
                antecedent = place
            elif part.startswith("["):
                links[place] = antecedent
            text += part.strip("*[]")
        yield _annotated(nlp, text, links, Coverage())


def chain_docs(nlp: Language, asset: str) -> Iterator[Doc]:
    """One text a line. `{1 word}` is a trigger of the first chain, and ` | ` ends a headline."""
    for line in read_asset(asset):
        text, *parts = re.split(r"\{(\d+) ([^}]+)\}", line.replace(" | ", "\n\n"))
        chains = defaultdict(list)
        for number, trigger, rest in zip(parts[::3], parts[1::3], parts[2::3]):
            chains[number].append((len(text), len(text + trigger)))
            text += trigger + rest
        doc = nlp.make_doc(text)
        marked = tuple(sorted(EventMention(*at) for chain in chains.values() for at in chain))
        store.EVENT_MENTIONS.write(doc, marked, coverage=Coverage(complete=False))
        store.EVENT_CLUSTERS.write(doc, tuple(c for c in chains.values() if len(c) > 1))
        yield doc


def _labels(pairs: str) -> Labels:
    items = (pair.split(":") for pair in pairs.split())
    return {int(p): None if a == "?" else int(a) for p, a in items}


def _around(unknown: list[Offsets], start: int, end: int) -> Coverage:
    """From `start` to `end`, less the pronouns that could not be decided."""
    edges = [start, *(edge for pronoun in unknown for edge in pronoun), end]
    return Coverage(regions=tuple(zip(edges[::2], edges[1::2])))


def _annotated(nlp: Language, text: str, links: dict[Offsets, Offsets], coverage: Coverage) -> Doc:
    for pronoun in sorted(links):
        links[pronoun] = links.get(links[pronoun], links[pronoun])
    doc = nlp.make_doc(text)
    records = tuple(PronounLink(p, a, a) for p, a in sorted(links.items()))
    store.EVENT_PRONOUNS.write(doc, records, coverage=coverage)
    return doc
