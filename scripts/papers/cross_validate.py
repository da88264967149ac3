"""Cross-validation by document, of any config on any corpus."""

import random
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.cli._util import parse_config_overrides
from spacy.cli.train import train
from spacy.util import resolve_dot_names
from spacy.vocab import Vocab

from spacy_rknn.formats.docbin import read_docs, write_docs

from .jobs import Result, numbers, read_results, run_jobs
from .markdown import percent, table
from .training import Jobs

DEV_SHARE = 0.1  # of a fold's training documents
Split = dict[str, list[int]]

app = typer.Typer(add_completion=False)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def main(
    ctx: typer.Context,
    config: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    corpus: Annotated[Path, typer.Argument(exists=True)],
    output: Path,
    folds: Annotated[int, typer.Option(min=2)] = 10,
    jobs: Jobs = 1,
    seed: Annotated[int, typer.Option(help="Decides which document is in which fold.")] = 0,
) -> None:
    """Write OUTPUT/fold-N.json and OUTPUT/results.md, skipping the folds that are done.

    Other options override the config, as in `spacy train`: --training.max_steps 300.
    """
    overrides = parse_config_overrides(ctx.args)
    splits = split([doc.text for doc in read_docs(corpus, Vocab())], folds, seed)
    plan = {"config": config.read_text("utf8"), "overrides": overrides, "folds": splits}
    path = output / "plan.json"
    if read_results(output, splits) and (not path.exists() or srsly.read_json(path) != plan):
        raise typer.BadParameter(f"{output} holds the folds of another run. Name a new folder.")
    output.mkdir(parents=True, exist_ok=True)
    srsly.write_json(path, plan)
    job = partial(run_fold, config, overrides, corpus, output, splits)
    run_jobs(job, list(splits), output, jobs)
    text = summarise(result["scores"] for result in read_results(output, splits).values())
    (output / "results.md").write_text(text, "utf8")
    print(text)


def split(texts: Sequence[str], folds: int, seed: int) -> dict[str, Split]:
    """Each fold's train, dev and test documents, by number. Copies of one text stay together."""
    groups = sorted(set(texts))
    if len(groups) < max(folds, 4):
        raise typer.BadParameter(
            f"{folds} folds need {max(folds, 4)} different texts; the corpus has {len(groups)}."
        )
    rng, splits = random.Random(seed), {}
    rng.shuffle(groups)
    for fold in range(folds):
        rest = [text for i, text in enumerate(groups) if i % folds != fold]
        dev = set(rng.sample(rest, max(1, round(DEV_SHARE * len(rest)))))
        parts = {"train": set(rest) - dev, "dev": dev, "test": set(groups[fold::folds])}
        splits[f"fold-{fold + 1}"] = {
            name: [i for i, text in enumerate(texts) if text in part]
            for name, part in parts.items()
        }
    return splits


def run_fold(
    config: Path,
    overrides: dict[str, Any],
    corpus: Path,
    output: Path,
    splits: dict[str, Split],
    name: str,
) -> Result:
    """The test documents are read as the config reads its dev corpus."""
    docs = list(read_docs(corpus, Vocab()))
    with (
        TemporaryDirectory() as scratch,
        (output / f"{name}.log").open("w", encoding="utf8") as log,
    ):
        paths = {part: f"{scratch}/{part}.spacy" for part in splits[name]}
        for part, members in splits[name].items():
            write_docs((docs[i] for i in members), paths[part])
        given = {**overrides, "paths.train": paths["train"], "paths.dev": paths["dev"]}
        with redirect_stdout(log):
            train(config, scratch, overrides=given)
        nlp = spacy.load(Path(scratch, "model-best"), config={"paths.dev": paths["test"]})
        filled = nlp.config.interpolate()
        (test,) = resolve_dot_names(filled, [filled["training"]["dev_corpus"]])
        scores = numbers(nlp.evaluate(test(nlp)))
    scores.pop("speed", None)
    return {"documents": {part: len(x) for part, x in splits[name].items()}, "scores": scores}


def summarise(folds: Iterable[dict[str, float]]) -> str:
    """Each score over the folds that measure it, with its sample standard deviation."""
    values: dict[str, list[float]] = {}
    for scores in folds:
        for key, value in scores.items():
            values.setdefault(key, []).append(value)
    rows = []
    for key, x in values.items():
        figures = fmean(x), stdev(x) if len(x) > 1 else None, min(x), max(x)
        rows.append([f"`{key}`", *map(percent, figures), str(len(x))])
    return table(["Score", "Mean", "Standard deviation", "Lowest", "Highest", "Folds"], rows)


if __name__ == "__main__":
    app()
