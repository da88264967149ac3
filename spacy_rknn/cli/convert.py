"""`spacy-rknn convert`: annotated files to a `.spacy` corpus."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import RknnError
from ..formats.corpus import FORMATS, read_records
from ..formats.offsets import COUNTINGS
from ..formats.report import Report
from .corpora import Destination, Dev, DevShare, Output, Seed, Verbose, print_report, progress


def convert(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A file or a folder, gzipped or not.")
    ],
    output: Output,
    format: Annotated[str, typer.Option("--from", help=f"One of {', '.join(FORMATS)}.")],
    lang: Annotated[str, typer.Option(help="The language whose tokeniser to use.")] = "en",
    dev: Dev = None,
    dev_share: DevShare = None,
    seed: Seed = 0,
    incomplete: Annotated[
        bool | None,
        typer.Option(
            "--incomplete/--complete",
            help="Whether relations that hold may be unlabelled. By default, only in DocRED's "
            "train_annotated and train_distant.",
        ),
    ] = None,
    directed: Annotated[
        bool | None,
        typer.Option("--directed/--undirected", help="Override the format for every relation."),
    ] = None,
    offsets: Annotated[
        str | None,
        typer.Option(help=f"prodigy, label-studio, doccano: one of {', '.join(COUNTINGS)}."),
    ] = None,
    text_field: Annotated[
        str | None, typer.Option(help="label-studio: the field of a task's data with the text.")
    ] = None,
    sentences: Annotated[
        Path | None, typer.Option(help="ecb: the CSV of validated sentences.")
    ] = None,
    texts: Annotated[
        Path | None, typer.Option(help="tbf: the folder of source texts and token tables.")
    ] = None,
    verbose: Verbose = False,
) -> None:
    """Turn annotated files into a corpus for training and evaluation."""
    from ..formats.build import blank_pipeline

    destination = Destination(source, output, dev, dev_share, seed)
    given = {"offsets": offsets, "text_field": text_field, "sentences": sentences, "texts": texts}
    options = {name: value for name, value in given.items() if value is not None}
    nlp, report = blank_pipeline(lang), Report()
    stream = read_records(source, format, report, incomplete, directed, **options)
    records = list(progress(stream, "Reading"))
    if not records:
        print_report(report, verbose)
        raise RknnError(f"{source} holds no document to keep. Check the path and --from.")
    first: dict[str, str] = {}
    for record in records:
        if record.text in first:
            place = f"{record.where} repeats {first[record.text]}"
            report.note("repeated texts, each kept with its own annotations", place)
        first.setdefault(record.text, record.where)
    destination.write(records, nlp)
    print_report(report, verbose)
