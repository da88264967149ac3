"""Annotating a stream of Docs in batches, starting on each while it is still being tokenised."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc


def annotate_stream(pipe: TrainablePipe, stream: Iterable[Doc], batch_size: int) -> Iterator[Doc]:
    """As `TrainablePipe.pipe`: only the pipe's own errors go to its error handler.

    A batch is finished before any of it is yielded, so no thread works while the caller does.
    """
    stream = iter(stream)
    for first in stream:
        docs: list[Doc] = []
        upstream: list[Exception] = []
        arriving = _record(chain([first], islice(stream, batch_size - 1)), docs, upstream)
        try:
            predictions = pipe.predict(arriving)
            pipe.set_annotations(docs, predictions)
        except Exception as error:
            deque(arriving, maxlen=0)
            pipe.get_error_handler()(pipe.name, pipe, docs, error)
        else:
            yield from docs
        if upstream:
            raise upstream[0]


def _record(stream: Iterator[Doc], docs: list[Doc], errors: list[Exception]) -> Iterator[Doc]:
    try:
        for doc in stream:
            docs.append(doc)
            yield doc
    except Exception as error:
        errors.append(error)
