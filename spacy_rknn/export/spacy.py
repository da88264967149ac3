"""spaCy's DocBin, with the annotations in each Doc's user data."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from spacy.tokens import Doc

from ..formats.build import blank_pipeline
from ..formats.docbin import write_docs
from ..formats.json_reading import restore_doc
from ..formats.json_record import Json
from .documents import encodable


def write(records: Iterable[Json], path: Path) -> None:
    write_docs(_docs(records), path)


def _docs(records: Iterable[Json]) -> Iterator[Doc]:
    pipeline = cache(blank_pipeline)
    for record in records:
        if isinstance(record["id"], str):
            record = record | {"id": encodable(record["id"])}
        yield restore_doc(record, pipeline(record["lang"] or "xx"))
