"""spaCy's DocBin, with the annotations in each Doc's user data."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ..formats.build import blank_pipeline
from ..formats.docbin import write_docs
from .json import Json
from .reading import restore_doc


def write(records: Iterable[Json], path: Path) -> None:
    pipeline = cache(blank_pipeline)
    write_docs((restore_doc(r, pipeline(r.get("lang") or "xx")) for r in records), path)
