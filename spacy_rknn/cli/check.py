"""`spacy-rknn check`: look corpora over before training on them."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from wasabi import table

from ..errors import RknnError
from ..files import replacing
from .options import check_json_output

if TYPE_CHECKING:
    from ..training.checking import Summary

CASES_SHOWN = 5


def check(
    corpora: Annotated[
        list[Path],
        typer.Argument(
            metavar="CORPUS.spacy...", help="The training corpus, then any dev and test corpora."
        ),
    ],
    lang: Annotated[str, typer.Option(help="The language whose tokeniser will be used.")] = "en",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write everything as JSON here.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="End with status 1 if there is any warning.")
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="List every case.")] = False,
) -> None:
    """Count a corpus's labels, and find gold that a model could not learn or score."""
    from ..formats.build import blank_pipeline
    from ..formats.docbin import read_docs
    from ..training.checking import compare, summarise

    check_json_output(output, *corpora)
    if len({path.resolve() for path in corpora}) < len(corpora):
        raise RknnError("A corpus is given twice. Train, dev and test must be different files.")
    nlp = blank_pipeline(lang)
    summaries = {str(path): summarise(read_docs(path, nlp.vocab), nlp) for path in corpora}
    for name, summary in summaries.items():
        if not summary.annotated:
            raise RknnError(
                f"{name} holds no relations and no events. Make it with `spacy-rknn convert` or "
                "`spacy-rknn label`, or save it with DocBin(store_user_data=True)."
            )
    compare(summaries)
    _print_counts(summaries)
    for name, summary in summaries.items():
        for problem, cases in summary.problems.items():
            print(f"Warning for {name}. {problem}: {len(cases):,}")
            for case in cases if verbose else cases[:CASES_SHOWN]:
                print(f"    {case}")
            if not verbose and len(cases) > CASES_SHOWN:
                print(f"    and {len(cases) - CASES_SHOWN:,} more (--verbose lists them)")
    if output:
        data = {name: summary.to_json() for name, summary in summaries.items()}
        with replacing(output) as scratch:
            scratch.write_text(json.dumps(data, indent=2) + "\n", "utf8")
    if not any(summary.problems for summary in summaries.values()):
        print("No warnings.")
    elif strict:
        raise typer.Exit(1)


def _print_counts(summaries: dict[str, "Summary"]) -> None:
    found = summaries.values()
    rows = _rows([s.counts for s in found], by_size=False)
    if any(s.counts["relations"] for s in found):
        rows.append(["share across sentences", *(f"{s.share_across:.1%}" for s in found)])
    tables = {
        "": rows,
        "Relation label": _rows([s.relation_labels for s in found], by_size=True),
        "Entity type": _rows([s.entity_types for s in found], by_size=True),
    }
    aligns: Any = ["l"] + ["r"] * len(found)
    for title, data in tables.items():
        if data:
            print(table(data, header=[title, *summaries], divider=True, aligns=aligns, max_col=200))


def _rows(columns: Sequence[Counter[str]], by_size: bool) -> list[list[str]]:
    total = sum(columns, Counter())
    keys = [key for key, _ in total.most_common()] if by_size else total
    return [[key, *(f"{column[key]:,}" for column in columns)] for key in keys]
