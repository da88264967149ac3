"""`spacy-rknn label`: texts and a table of facts to a `.spacy` corpus."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from ..errors import RknnError
from ..files import replacing
from ..formats.report import Report
from .convert import DEV_SHARE, _check_settings, _print_report, _progress


def label(
    texts: Annotated[
        Path, typer.Argument(metavar="TEXTS", help="A file or folder of JSONL, CSV or plain text.")
    ],
    output: Annotated[Path, typer.Argument(metavar="OUTPUT.spacy", help="The corpus to write.")],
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
    dev: Annotated[
        Path | None, typer.Option(help="Write a share of the documents to this file instead.")
    ] = None,
    dev_share: Annotated[
        float | None, typer.Option(help=f"The share for --dev.  [default: {DEV_SHARE}]")
    ] = None,
    seed: Annotated[int, typer.Option(help="The seed of the split.")] = 0,
    text_field: Annotated[str, typer.Option(help="The field or column with the text.")] = "text",
    id_field: Annotated[str, typer.Option(help="The field or column with the id.")] = "id",
    input_format: Annotated[
        str | None,
        typer.Option(help="text, lines, jsonl, json, csv or tsv, if not by suffix."),
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="List the place of everything that was skipped.")
    ] = False,
) -> None:
    """Label texts with the facts of a table (distant supervision)."""
    from ..formats.build import blank_pipeline, build_doc
    from ..formats.docbin import write_docs
    from ..formats.sources import find_files
    from ..formats.split import split_records
    from ..formats.texts import list_inputs, read_texts
    from ..training.distant.corpus import Filters, label_texts
    from ..training.distant.knowledge import Knowledge
    from ..training.distant.names import NameIndex
    from ..training.distant.table import read_facts
    from .loading import load_pipeline

    outputs = [output] if dev is None else [output, dev]
    _check_settings(texts, outputs, dev_share)
    inputs, tables = list_inputs([texts]), find_files(facts, (".csv", ".tsv"))
    apart = {table.resolve() for table in tables}  # the table may lie in the texts' folder
    inputs = [path for path in inputs if path.resolve() not in apart]
    nlp, report = load_pipeline(model) if model else blank_pipeline(lang), Report()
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
    records = list(_progress(labelled, "Labelling"))
    if not records:
        _print_report(report, verbose)
        raise RknnError(
            f"No document of {texts} was kept. A text must name both ends of a fact as {facts} "
            "does: add aliases, or try --ignore-case or lower --min-... settings."
        )
    used = {fact.label for record in records for fact in record.facts or ()}
    for name in sorted(knowledge.labels.keys() - used):
        report.note("relations of the table that label no document", name)
    parts = [records] if dev is None else split_records(records, dev_share or DEV_SHARE, seed)
    with ExitStack() as stack:
        for path, part in zip(outputs, parts):
            write_docs((build_doc(r, nlp) for r in part), stack.enter_context(replacing(path)))
            print(f"Wrote {len(part):,} document{'s' * (len(part) != 1)} to {path}")
    _print_report(report, verbose)
