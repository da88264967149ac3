"""The commands, the exports and the picture."""

from collections.abc import Iterator
from functools import partial

from spacy_rknn import render, to_json
from spacy_rknn.export import FORMATS, write_records

from .footprint import pipe_in_child
from .measure import Figure, Run, run_python, seconds
from .workload import EVENTS, RELATIONS, Workload, load


def extract(workload: Workload) -> Iterator[Figure]:
    """Against a process that only runs `nlp.pipe`. Both times include start-up."""
    texts = workload.articles(workload.size(2_000, 20))
    sample = texts[: workload.size(50, 4)]
    baseline = workload.baseline_seconds(sample) * sum(map(len, texts)) / sum(map(len, sample))
    cases = {"relations": [RELATIONS], "events": [EVENTS], "both": [RELATIONS, EVENTS]}
    for name, components in cases.items():
        _, plain = pipe_in_child(workload, components, texts)
        output = workload.folder / f"{name}.jsonl"
        run = _command("extract", workload.write_texts(texts), "--component", name, "-o", output)
        title = f"{name}, {len(texts):,} articles"
        yield Figure(title, baseline / run.seconds, "x baseline", _cost(run))
        yield Figure("  against nlp.pipe", plain.seconds / run.seconds, "x", least=0.9)


def tools(workload: Workload) -> Iterator[Figure]:
    run = _command("convert", workload.annotated, workload.folder / "dev.spacy", "--from", "docred")
    yield Figure("convert, Re-DocRED dev", run.seconds, "s", f"{run.gibibytes:.2f} GiB")
    count = workload.size(200, 10)
    run = _command("evaluate", "bundled", workload.write_corpus(count))
    yield Figure(f"evaluate, {count} articles", run.seconds, "s", f"{run.gibibytes:.2f} GiB")

    docs = list(load([RELATIONS, EVENTS]).pipe(workload.articles(count)))
    records = [to_json(doc) for doc in docs]
    cases = {"to_json": lambda: [to_json(doc) for doc in docs]}
    for format in FORMATS:
        path = workload.folder / f"export.{format}"
        write_records(records[:1], path, format)  # its imports are not timed
        cases[f"export to {format}"] = partial(write_records, records, path, format)
    cases["render"] = lambda: [render(doc) for doc in docs]
    for name, work in cases.items():
        yield Figure(name, 1000 * seconds(work) / count, "ms an article")


def _command(*arguments: object) -> Run:
    return run_python("-m", "spacy_rknn", *arguments)


def _cost(run: Run) -> str:
    return f"{run.seconds:.1f} s, {run.gibibytes:.2f} GiB"
