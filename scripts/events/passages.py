"""Tokenised sentences as ordinary text, and the passages whose pronouns are model-labelled."""

import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

Sentences = list[list[str]]

PRONOUNS = ("it", "this", "that")
NOVELS = ("chesterton-*", "bryant-*", "burgess-*", "carroll-*", "austen-persuasion*")
MORE_NOVELS = ("austen-emma*", "austen-sense*", "edgeworth-*")
CUE_CONTEXT = 60  # words
SHARED_RUN = 10  # words in a row that mark a passage as part of a held-out text
_GLUED = re.compile(r"[.,;:!?%)\]”]+|n['’]t|['’](s|m|d|re|ve|ll)?", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[a-z][a-z][.!?])\s+|(?<=[.!?][\"'])\s+(?=[\"'A-Z])")
_LIKELY_ANAPHOR = re.compile(
    r"(^|[.!?,;:\"] ?|\b(and|but|so|do|did|about|of|with|for) )(this|that)\b(?=['’.,?]| (is|was|"
    r"would|will|may|can|could|has|had|does|did|\w+ed|\w+s)\b)|\bit\b",
    re.IGNORECASE,
)
_CUE = re.compile(
    r"(^\W*|[,;:] |\b(and|but|so|if|because|when|all|about|of|with|for) )(this|that) ?(['’.,?!]|(is"
    r"|was|would|will|may|can|could|has|had|does|did|should|must|means|makes|\w+ed)\b)"
    r"|\b(do|did|does|doing|done|know|knew|said|say|believe|about) (it|this|that) ?[.,;?!]"
    r"|\b(do|did|doing|done) (it|this|that)\b|\b(it|this|that) happen",
    re.IGNORECASE,
)


class Source(NamedTuple):
    documents: list[Sentences]
    quota: int  # words


def detokenise(tokens: list[str]) -> tuple[str, list[int]]:
    """The text, and where each token starts in it."""
    text, starts, quoting, opened = "", [], False, True
    for token in tokens:
        closes = token == '"' and quoting
        quoting ^= token == '"'
        text += "" if opened or closes or _GLUED.fullmatch(token) else " "
        starts.append(len(text))
        text += token
        opened = token in ("(", "[", "$", "“") or (token == '"' and quoting)
    return text, starts


def read_masc(path: Path) -> Sentences:
    lines = path.read_text("utf8").splitlines()
    return [[t.rsplit("_", 1)[0] or "_" for t in line.split()] for line in lines if line.strip()]


def cut(sentences: Sentences, sizes: Iterable[int]) -> Iterator[range]:
    """Runs of sentences with about the given numbers of words."""
    first = 0
    for size in sizes:
        end, words = first, 0
        while end < len(sentences) and (not words or words + len(sentences[end]) <= size):
            words, end = words + len(sentences[end]), end + 1
        if end == first:
            return
        yield range(first, end)
        first = end


def read_sources(nltk: Path, docred: Path, news: list[Doc], masc_dev: set[str]) -> list[Source]:
    masc = nltk / "masc_tagged"
    genres = dict(line.split() for line in (masc / "categories.txt").read_text().splitlines())
    names = [n for n, g in genres.items() if g != "twitter" and n not in masc_dev]
    articles = json.loads(gzip.decompress(docred.read_bytes()))
    sources = [
        ((read_masc(masc / name) for name in names if (masc / name).exists()), 500_000),
        (_read_plain(nltk / "state_union", "*.txt"), 260_000),
        (_read_plain(nltk / "inaugural", "19*.txt", "20*.txt"), 40_000),
        (_read_plain(nltk / "gutenberg", *NOVELS), 260_000),
        (_read_plain(nltk / "movie_reviews", "*/*.txt"), 260_000),
        (([[token.text for token in s] for s in doc.sents] for doc in news), 250_000),
        ((article["sents"] for article in articles), 230_000),
        (_read_europarl(nltk / "europarl_raw" / "english"), 170_000),
        (_read_plain(nltk / "gutenberg", *MORE_NOVELS), 0),
    ]
    return [Source(list(documents), quota) for documents, quota in sources]


def dense_passages(sources: list[Source], banned: set[int]) -> list[str]:
    """From each source, up to its quota of words, the passages with most likely anaphors first."""
    rng, chosen = random.Random(0), []
    for documents, quota in sources:
        passages = {
            _text(sentences, run): None
            for sentences in documents
            for run in cut(sentences, iter(lambda: rng.choice((60, 150, 280, 280)), None))
        }
        for text in sorted(passages, key=_anaphor_density, reverse=True):
            if quota > 0 and _is_usable(text, banned):
                chosen.append(text)
                quota -= text.count(" ")
    return chosen


def cued_passages(sources: list[Source], banned: set[int]) -> Iterator[str]:
    """Each sentence with a strong sign of an event pronoun, after a few words of context."""
    for sentences in (sentences for source in sources for sentences in source.documents):
        runs: list[range] = []
        for i, sentence in enumerate(sentences):
            if i and _CUE.search(" ".join(sentence)):
                first = i - 1
                while first and sum(map(len, sentences[first - 1 : i])) <= CUE_CONTEXT:
                    first -= 1
                if runs and first < runs[-1].stop and len(runs[-1]) < 8:
                    first = runs.pop().start
                runs.append(range(first, i + 1))
        yield from (text for run in runs if _is_usable(text := _text(sentences, run), banned))


def word_runs(texts: Iterable[str]) -> set[int]:
    found = (re.findall(r"\w+", text.lower()) for text in texts)
    return {hash(run) for words in found for run in zip(*(words[i:] for i in range(SHARED_RUN)))}


def _text(sentences: Sentences, run: range) -> str:
    return " ".join(detokenise([word for i in run for word in sentences[i]])[0].split())


def _is_usable(text: str, banned: set[int]) -> bool:
    return 8 <= text.count(" ") <= 500 and banned.isdisjoint(word_runs([text]))


def _read_plain(folder: Path, *patterns: str) -> Iterator[Sentences]:
    for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
        text = path.read_text("utf8", errors="ignore").replace("(Applause.)", "").replace("_", "")
        if text.islower():  # tokenised and lower-cased, one sentence a line
            lines = re.sub(r"\bi\b", "I", text).splitlines()
            yield [(line[0].upper() + line[1:]).split() for line in lines if line.strip()]
        else:
            yield [words for part in _SENTENCE_END.split(text) if (words := part.split())]


def _read_europarl(folder: Path) -> Iterator[Sentences]:
    for path in sorted(folder.glob("*.en")):
        text = path.read_text("utf8", errors="ignore").replace(" ' s ", " 's ")
        yield [line.split() for line in text.splitlines() if line.strip()]


def _anaphor_density(text: str) -> float:
    found = [match.group().lower() for match in _LIKELY_ANAPHOR.finditer(text)]
    return sum(1 if word == "it" else 3 for word in found) / (len(text) + 200)
