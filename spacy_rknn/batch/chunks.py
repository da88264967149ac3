"""The unit of work, which is the same in this process, in a worker process and on a cluster."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import NamedTuple, Protocol

from spacy.language import Language

from ..errors import RknnError
from ..export.jsonl import dumps
from ..formats.json_record import to_json
from ..formats.texts import Text

CHUNK_TEXTS = 64
CHUNK_CHARACTERS = 50_000
KEPT_WORDS = 20_000

_ONE_AT_A_TIME = threading.Lock()  # a Dask worker's threads share a pipeline, and zones do not nest


class Recipe(Protocol):
    """How to get a pipeline. It is hashable, and is pickled to workers in the pipeline's place."""

    def load(self) -> Language: ...

    def __hash__(self) -> int: ...


class Result(NamedTuple):
    """A document's record as a line of JSON or, if it `failed`, the message that says why."""

    line: str
    failed: bool = False


def cut_chunks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    chunk: list[Text] = []
    characters = 0
    for text in texts:
        chunk.append(text)
        characters += len(text.text)
        if len(chunk) >= CHUNK_TEXTS or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def run_chunk(recipe: Recipe, chunk: Sequence[Text]) -> list[Result]:
    """One result for each text. Only a pipeline that cannot run at all raises."""
    with _ONE_AT_A_TIME:
        nlp = _pipeline(recipe)
        # A zone forgets its words, and the tokeniser caches nothing there. Meeting the common
        # words outside one saves building them again for every chunk.
        with nlp.memory_zone() if len(nlp.vocab) > KEPT_WORDS else nullcontext():
            return _annotate(nlp, chunk)


def failure(text: Text, cause: str) -> Result:
    return Result(f"{text.place}: {' '.join(cause.split())}", failed=True)


@lru_cache(maxsize=1)
def _pipeline(recipe: Recipe) -> Language:
    nlp = recipe.load()
    try:
        nlp("Ready.")  # lazy weights load outside a zone, and no document is blamed for them
    except RknnError:
        raise
    except Exception as error:
        raise RknnError(f"The pipeline cannot read plain text: {_describe(error)}") from error
    return nlp


def _annotate(nlp: Language, chunk: Sequence[Text]) -> list[Result]:
    names = [pipe.extension for _, pipe in nlp.pipeline if hasattr(pipe, "extension")]
    extension = "relations" if "relations" in names or not names else names[0]
    try:
        docs = nlp.pipe([text.text for text in chunk])
        return [
            Result(dumps(to_json(doc, extension) | {"id": text.id}))
            for text, doc in zip(chunk, docs, strict=True)
        ]
    except Exception as error:
        if len(chunk) == 1:
            return [failure(chunk[0], f"the pipeline failed on this text: {_describe(error)}")]
    return [result for text in chunk for result in _annotate(nlp, [text])]


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, RknnError) else f"{type(error).__name__}: {error}"
