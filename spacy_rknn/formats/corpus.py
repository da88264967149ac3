"""Reading a file or a folder in any of the formats.

A format's module has `SUFFIXES`, the endings of its files in a folder, and
`read(path, report, **options)`, which yields one file's records.
"""

from collections.abc import Iterator
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import RknnError
from .build import build_doc
from .record import Record
from .report import Report
from .sources import find_files
from .tidy import tidy

FORMATS = ("docred", "conllu", "ecb")


def read_corpus(
    path: Path | str,
    format: str,
    *,
    lang: str = "en",
    report: Report | None = None,
    incomplete: bool | None = None,
    **options: Any,
) -> Iterator[Doc]:
    """The documents in a file or a folder, gzipped or not, with their annotations as gold.

    `report` gathers what was kept and skipped. `incomplete` says whether relations that hold may
    be missing from the labels; None leaves it to the format. `options` go to the format's reader.
    """
    nlp = _blank(lang)
    for record in read_records(Path(path), format, report or Report(), incomplete, **options):
        yield build_doc(record, nlp)


def read_records(
    path: Path, format: str, report: Report, incomplete: bool | None = None, **options: Any
) -> Iterator[Record]:
    """The corpus as checked plain records."""
    if format not in FORMATS:
        raise RknnError(f"There is no format '{format}'. Choose from {', '.join(FORMATS)}.")
    module = import_module(f"{__package__}.{format.replace('-', '_')}")
    if unknown := options.keys() - signature(module.read).parameters.keys():
        raise RknnError(f"The {format} format has no option '{min(unknown)}'. Leave it out.")
    for file in find_files(path, module.SUFFIXES):
        for record in module.read(file, report, **options):
            if incomplete is not None:
                coverage = record.coverage_of("relations")
                record.coverage["relations"] = coverage._replace(complete=not incomplete)
            if tidy(record, report):
                yield record


def _blank(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise RknnError(
            f"spaCy cannot tokenise the language '{lang}'. Give a code such as en or de, or xx "
            f"for any language. The cause: {' '.join(str(error).split())}"
        ) from error
