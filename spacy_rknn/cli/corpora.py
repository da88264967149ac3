"""What the commands that write a corpus share: the dev split, writing, and the summary."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from spacy.language import Language
from tqdm import tqdm
from wasabi import table

from ..errors import RknnError
from ..files import replacing
from ..formats.build import build_doc
from ..formats.docbin import write_docs
from ..formats.record import Record
from ..formats.report import Report
from ..formats.split import split_records
from .progress import counted

DEV_SHARE = 0.2
PLACES_SHOWN = 5

Output = Annotated[Path, typer.Argument(metavar="OUTPUT.spacy", help="The corpus to write.")]
Dev = Annotated[
    Path | None, typer.Option(help="Write a share of the documents to this file instead.")
]
DevShare = Annotated[
    float | None, typer.Option(help=f"The share for --dev.  [default: {DEV_SHARE}]")
]
Seed = Annotated[int, typer.Option(help="The seed of the split.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", help="List the place of everything that was skipped.")
]


@dataclass(frozen=True)
class Destination:
    """Where a corpus read from `source` goes. Making one checks the settings."""

    source: Path
    output: Path
    dev: Path | None
    dev_share: float | None
    seed: int

    def __post_init__(self) -> None:
        for path in self.paths:
            if path.suffix != ".spacy" or path.is_dir():
                raise RknnError(
                    f"Cannot write the corpus to {path}. Name a file that ends in .spacy, in "
                    "lower case."
                )
        if len({path.resolve() for path in [self.source, *self.paths]}) <= len(self.paths):
            raise RknnError("INPUT, OUTPUT and --dev must be different files.")
        if self.dev_share is not None and self.dev is None:
            raise RknnError("--dev-share needs --dev, the file to write that share to.")
        if self.dev_share is not None and not 0 < self.dev_share < 1:
            raise RknnError(
                f"--dev-share must lie between 0 and 1, such as 0.2, not {self.dev_share}."
            )

    @property
    def paths(self) -> list[Path]:
        return [self.output] if self.dev is None else [self.output, self.dev]

    def write(self, records: list[Record], nlp: Language) -> None:
        """Write both files or neither."""
        share = self.dev_share or DEV_SHARE
        parts = [records] if self.dev is None else split_records(records, share, self.seed)
        with ExitStack() as stack:
            for path, part in zip(self.paths, parts):
                docs = (build_doc(record, nlp) for record in progress(part, "Writing"))
                write_docs(docs, stack.enter_context(replacing(path)))
        for path, part in zip(self.paths, parts):
            print(f"Wrote {counted(len(part), 'document')} to {path}")


def progress(records: Iterable[Record], title: str) -> Iterable[Record]:
    return tqdm(records, desc=title, unit=" documents", disable=None, delay=1, leave=False)


def print_report(report: Report, verbose: bool) -> None:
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
