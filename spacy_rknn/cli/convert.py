"""`spacy-rknn convert`: annotated files to a `.spacy` corpus."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm
from wasabi import table

from ..errors import RknnError
from ..files import replacing
from ..formats.corpus import FORMATS, read_records
from ..formats.offsets import COUNTINGS
from ..formats.record import Record
from ..formats.report import Report
from ..formats.split import split_records

DEV_SHARE = 0.2
PLACES_SHOWN = 5


def convert(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A file or a folder, gzipped or not.")
    ],
    output: Annotated[Path, typer.Argument(metavar="OUTPUT.spacy", help="The corpus to write.")],
    format: Annotated[str, typer.Option("--from", help=f"One of {', '.join(FORMATS)}.")],
    lang: Annotated[str, typer.Option(help="The language whose tokeniser to use.")] = "en",
    dev: Annotated[
        Path | None, typer.Option(help="Write a share of the documents to this file instead.")
    ] = None,
    dev_share: Annotated[
        float | None, typer.Option(help=f"The share for --dev.  [default: {DEV_SHARE}]")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed of the split.")] = 0,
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
    verbose: Annotated[
        bool, typer.Option("--verbose", help="List the place of everything that was skipped.")
    ] = False,
) -> None:
    """Turn annotated files into a corpus for training and evaluation."""
    from ..formats.build import blank_pipeline, build_doc
    from ..formats.docbin import write_docs

    outputs = [output] if dev is None else [output, dev]
    _check_settings(source, outputs, dev_share)
    given = {"offsets": offsets, "text_field": text_field, "sentences": sentences, "texts": texts}
    options = {name: value for name, value in given.items() if value is not None}
    nlp, report = blank_pipeline(lang), Report()
    stream = read_records(source, format, report, incomplete, directed, **options)
    records = list(_progress(stream, "Reading"))
    if not records:
        _print_report(report, verbose)
        raise RknnError(f"{source} holds no document to keep. Check the path and --from.")
    parts = [records] if dev is None else split_records(records, dev_share or DEV_SHARE, seed)
    with ExitStack() as stack:
        for path, part in zip(outputs, parts):
            docs = (build_doc(record, nlp) for record in _progress(part, "Writing"))
            write_docs(docs, stack.enter_context(replacing(path)))
    for path, part in zip(outputs, parts):
        print(f"Wrote {len(part):,} document{'s' * (len(part) != 1)} to {path}")
    _print_report(report, verbose)


def _check_settings(source: Path, outputs: list[Path], dev_share: float | None) -> None:
    for path in outputs:
        if path.suffix != ".spacy" or path.is_dir():
            raise RknnError(f"Cannot write the corpus to {path}. Name a file that ends in .spacy.")
    if len({path.resolve() for path in [source, *outputs]}) <= len(outputs):
        raise RknnError("INPUT, OUTPUT and --dev must be different files.")
    if dev_share is not None and len(outputs) == 1:
        raise RknnError("--dev-share needs --dev, the file to write that share to.")
    if dev_share is not None and not 0 < dev_share < 1:
        raise RknnError(f"--dev-share must lie between 0 and 1, such as 0.2, not {dev_share}.")


def _progress(records: Iterable[Record], title: str) -> Iterable[Record]:
    return tqdm(records, desc=title, unit=" documents", disable=None, delay=1, leave=False)


def _print_report(report: Report, verbose: bool) -> None:
    rows = [(kind, *(f"{n:,}" for n in counts)) for kind, counts in report.totals().items()]
    if rows:
        header = ("", "read", "kept", "skipped")
        print(table(rows, header=header, divider=True, aligns=("l", "r", "r", "r")))
    lines = [(f"Skipped {kind}, {why}", places) for (kind, why), places in report.skipped.items()]
    for title, places in [*lines, *((f"Note: {n}", places) for n, places in report.notes.items())]:
        print(f"{title}: {len(places):,}")
        distinct = [place for place in dict.fromkeys(places) if place]
        shown = distinct if verbose else distinct[:PLACES_SHOWN]
        for place in shown:
            print(f"    {place}")
        if len(shown) < len(distinct):
            print(f"    and {len(distinct) - len(shown):,} more places (--verbose lists them)")
