"""`spacy-rknn label`: texts and a table of facts to a `.spacy` corpus."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import RknnError
from ..formats.report import Report
from .corpora import Destination, Dev, DevShare, Output, Seed, Verbose, print_report, progress
from .options import IdField, InputFormat, TextField
from .progress import tell_unread


def label(
    texts: Annotated[
        Path, typer.Argument(metavar="TEXTS", help="A file or folder of JSONL, CSV or plain text.")
    ],
    output: Output,
    facts: Annotated[Path, typer.Option(help="A CSV with the columns head, relation and tail.")],
    model: Annotated[
        str | None, typer.Option(help="A pipeline whose entities become mentions too.")
    ] = None,
    lang: Annotated[str, typer.Option(help="The texts' language, if there is no --model.")] = "en",
    min_words: Annotated[int, typer.Option(min=0, help="Skip shorter documents.")] = 5,
    min_entities: Annotated[int, typer.Option(min=0, help="Skip documents with fewer.")] = 2,
    min_relations: Annotated[int, typer.Option(min=0, help="Skip documents with fewer.")] = 1,
    undirected: Annotated[
        list[str] | None, typer.Option(help="A relation that has no direction. Repeat for more.")
    ] = None,
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", help="Let 'apple' match the name 'Apple'.")
    ] = False,
    dev: Dev = None,
    dev_share: DevShare = None,
    seed: Seed = 0,
    text_field: TextField = "text",
    id_field: IdField = "id",
    input_format: InputFormat = None,
    verbose: Verbose = False,
) -> None:
    """Label texts with the facts of a table (distant supervision)."""
    from ..formats.build import blank_pipeline
    from ..formats.sources import find_files
    from ..formats.texts import list_inputs, read_texts
    from ..training.distant.corpus import Filters, label_texts
    from ..training.distant.knowledge import Knowledge
    from ..training.distant.names import NameIndex
    from ..training.distant.table import read_facts
    from .loading import load_pipeline

    destination = Destination(texts, output, dev, dev_share, seed)
    inputs, tables = list_inputs([texts]), find_files(facts, (".csv", ".tsv"))
    apart = {table.resolve() for table in tables}  # the table may lie in the texts' folder
    inputs = [path for path in inputs if path.resolve() not in apart]
    tell_unread([texts])
    nlp = load_pipeline(model, factories=["rknn_relations"]) if model else blank_pipeline(lang)
    report = Report()
    rows = (row for table in tables for row in read_facts(table, report))
    knowledge = Knowledge(rows, NameIndex(nlp.Defaults.stop_words, ignore_case))
    if not knowledge.labels:
        raise RknnError(f"{facts} holds no fact. Give one on each row, below the header.")
    for name in undirected or ():
        if name not in knowledge.labels:
            raise RknnError(f"--undirected: {facts} has no relation '{name}'. Check the spelling.")
    stream = read_texts(inputs, text_field=text_field, id_field=id_field, format=input_format)
    filters = Filters(min_words, min_entities, min_relations)
    labelled = label_texts(stream, knowledge, nlp, report, filters, set(undirected or ()))
    records = list(progress(labelled, "Labelling"))
    if not records:
        print_report(report, verbose)
        raise RknnError(
            f"No document of {texts} was kept. A text must name both ends of a fact as {facts} "
            "does: add aliases, or try --ignore-case or lower --min-... settings."
        )
    used = {fact.label for record in records for fact in record.facts or ()}
    for name in sorted(knowledge.labels.keys() - used):
        report.note("relations of the table that label no document", name)
    destination.write(records, nlp)
    print_report(report, verbose)
