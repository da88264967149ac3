"""The model-labelled pronouns in assets/ as Docs. They mark no triggers and no clauses."""

import re
from collections.abc import Iterator
from itertools import accumulate, repeat
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Coverage, Offsets, PronounLink

from .passages import Sentences, cut, detokenise

CHUNK_WORDS, CONTEXT_WORDS = 200, 80
Labels = dict[int, int | None]  # a pronoun's antecedent, or None if it could not be decided


def read_masc_labels(path: Path) -> Iterator[tuple[str, int, Labels]]:
    """Each file's name, how many of its words were read, and its event pronouns."""
    for name, words, pairs in (line.split("\t") for line in _lines(path)):
        items = (pair.split(":") for pair in pairs.split())
        yield name, int(words), {int(p): None if a == "?" else int(a) for p, a in items}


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
        regions, start = [], at[own.start][0]
        for unknown in (at[p] for p in sorted(labels) if p in own and at[p] not in links):
            regions.append((start, unknown[0]))
            start = unknown[1]
        yield _annotated(nlp, text, links, Coverage(regions=(*regions, (start, len(text)))))


def written_docs(nlp: Language, path: Path) -> Iterator[Doc]:
    """One passage a line. `*word*` is the antecedent of each `[pronoun]` up to the next one."""
    for line in _lines(path):
        text, links, antecedent = "", {}, (0, 0)
        for part in re.split(r"(\*\w+\*|\[\w+\])", line):
            place = (len(text), len(text) + len(part) - 2)
            if part.startswith("*"):
                antecedent = place
            elif part.startswith("["):
                links[place] = antecedent
            text += part.strip("*[]")
        yield _annotated(nlp, text, links, Coverage())


def _annotated(nlp: Language, text: str, links: dict[Offsets, Offsets], coverage: Coverage) -> Doc:
    for pronoun in sorted(links):
        links[pronoun] = links.get(links[pronoun], links[pronoun])
    doc = nlp.make_doc(text)
    records = tuple(PronounLink(p, a, a) for p, a in sorted(links.items()))
    store.EVENT_PRONOUNS.write(doc, records, coverage=coverage)
    return doc


def _lines(path: Path) -> list[str]:
    lines = path.read_text("utf8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
