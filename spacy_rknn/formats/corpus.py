"""Reading a file or a folder in any of the formats.

A format's module has `SUFFIXES`, the endings of its files in a folder, and
`read(path, report, **options)`, which yields one file's records. It may have
`report_unread(folder, report)`, to count documents that no such file leads to.
"""

from collections.abc import Iterator
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..errors import RknnError
from .build import blank_pipeline, build_doc
from .record import Record
from .report import Report
from .sources import find_files
from .tidy import tidy

FORMATS = (
    "docred",
    "pubtator",
    "bioc",
    "brat",
    "prodigy",
    "label-studio",
    "doccano",
    "jsonl",
    "conllu",
    "ecb",
    "tbf",
    "maven-ere",
)


def read_corpus(
    path: Path | str,
    format: str,
    *,
    lang: str = "en",
    report: Report | None = None,
    incomplete: bool | None = None,
    directed: bool | None = None,
    **options: Any,
) -> Iterator[Doc]:
    """The documents in a file or a folder, gzipped or not, with their annotations as gold.

    `report` gathers what was kept and skipped. `incomplete` says whether relations that hold may
    be missing from the labels, and `directed` whether they have a direction; None leaves either
    to the format. `options` go to the format's reader.
    """
    nlp = blank_pipeline(lang)
    report = report or Report()
    for record in read_records(Path(path), format, report, incomplete, directed, **options):
        yield build_doc(record, nlp)


def read_records(
    path: Path,
    format: str,
    report: Report,
    incomplete: bool | None = None,
    directed: bool | None = None,
    **options: Any,
) -> Iterator[Record]:
    """The corpus as checked plain records."""
    format = format.lower().replace("_", "-")
    if format not in FORMATS:
        raise RknnError(f"There is no format '{format}'. Choose from {', '.join(FORMATS)}.")
    module = import_module(f"{__package__}.{format.replace('-', '_')}")
    if unknown := options.keys() - signature(module.read).parameters.keys():
        option = min(unknown).replace("_", "-")
        raise RknnError(f"The {format} format has no option --{option}. Leave it out.")
    for file in find_files(path, module.SUFFIXES):
        before = report.totals()["documents"]
        for record in module.read(file, report, **options):
            if incomplete is not None:
                coverage = record.coverage_of("relations")
                record.coverage["relations"] = coverage._replace(complete=not incomplete)
            if directed is not None and record.facts:
                record.facts = [fact._replace(directed=directed) for fact in record.facts]
            if tidy(record, report):
                yield record
        report.note("files with no document", str(file), report.totals()["documents"] == before)
    if path.is_dir() and hasattr(module, "report_unread"):
        module.report_unread(path, report)
