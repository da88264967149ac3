"""Turn the rows that have run into results.md and plots, in the same folder."""

from collections.abc import Iterable
from pathlib import Path

import typer

from . import events, rknn
from .jobs import Result, read_results
from .markdown import percent, table
from .training import Row

Results = dict[str, Result]
Lines = dict[str, dict[str, float | None]]  # each line's scores, by their place on the x axis

RELATIONS = {"F1": "rel_f", "AUC": "rel_auc", "Ign F1": "rel_ign_f", "Ign AUC": "rel_ign_auc"}
PRONOUNS = {"P": "event_pronoun_p", "R": "event_pronoun_r", "F1": "event_pronoun_f"}
_METRICS = dict(zip(("MUC", "B³", "CEAF-e", "BLANC", "CoNLL", "AVG-F"), events.METRICS))
CLUSTERS = {title: f"event_{metric}_f" for title, metric in _METRICS.items()}
SINGLETONS = {title: f"{key}_singletons" for title, key in CLUSTERS.items()}
_READERS = ("cnn-s", "transformer-s", "lstm-s", "bilstm-s", "transformer", "lstm", "bilstm")

app = typer.Typer(add_completion=False)


@app.command("rknn")
def report_rknn(folder: Path) -> None:
    """FOLDER is the output of `scripts.papers.rknn`."""
    results = _read(folder, rknn.ROWS)
    sections = {"Re-DocRED test, entities given": score_table(results, rknn.ROWS, RELATIONS)}
    panels = {}
    for title, key in (("F1", "rel_f"), ("AUC", "rel_auc")):
        lines: Lines = {
            rknn.ROWS[name].title: {f"{n}%": s[key] for n, s in result["by_mentions"].items()}
            for name, result in results.items()
        }
        sections[f"{title} on the documents with most mentions"] = table(
            ["Model", *(f"{n}%" for n in rknn.PERCENTS)],
            ([name, *map(percent, line.values())] for name, line in lines.items()),
        )
        shown = [rknn.ROWS[name].title for name in _READERS if name in results] or lines
        panels[title] = {name: lines[name] for name in shown}
    _plot(folder / "mentions.png", "Share of the test set, most mentions first", panels)
    _write(folder, sections | {"Training": budget_table(results, rknn.ROWS)})


@app.command("events")
def report_events(folder: Path) -> None:
    """FOLDER is the output of `scripts.papers.events`."""
    results = _read(folder, events.ROWS)
    groups = {
        "Event pronouns, GUM": PRONOUNS,
        "Event clusters, ECB+ test, with singletons": SINGLETONS,
        "Event clusters, ECB+ test, without singletons": CLUSTERS,
    }
    for file, label, sweep in (
        ("negatives.png", "Right pairs to wrong pairs in training", events.RATIOS),
        ("candidates.png", "Candidates kept for each word", events.SHARES),
    ):
        points = {x: results[name]["scores"] for x, name in sweep.items() if name in results}
        panels = {
            group: {t: {x: s.get(key) for x, s in points.items()} for t, key in columns.items()}
            for group, columns in groups.items()
        }
        _plot(folder / file, label, panels)
    sections = {title: score_table(results, events.ROWS, keys) for title, keys in groups.items()}
    sections["Bootstrap intervals of pronoun F1"] = table(
        ["Model", "From", "To"],
        (
            [events.ROWS[name].title, *map(percent, result["event_pronoun_f_interval"])]
            for name, result in results.items()
        ),
    )
    _write(folder, sections | {"Training": budget_table(results, events.ROWS)})


def score_table(results: Results, rows: dict[str, Row], columns: dict[str, str]) -> str:
    return table(
        ["Model", *columns],
        (
            [rows[name].title, *(percent(result["scores"].get(key)) for key in columns.values())]
            for name, result in results.items()
        ),
    )


def budget_table(results: Results, rows: dict[str, Row]) -> str:
    lines = []
    for name, result in results.items():
        budget = result["budget"]
        counts = (f"{budget[key]:,}" for key in ("steps", "batch", "words"))
        dropout = "as configured" if budget["dropout"] is None else str(budget["dropout"])
        seconds = f"{result['seconds_per_epoch']:.0f}"
        lines.append([rows[name].title, *counts, f"{budget['epochs']:.2f}", dropout, seconds])
    header = [
        "Model",
        "Steps",
        "Documents a step",
        "Words",
        "Epochs",
        "Dropout",
        "Seconds an epoch",
    ]
    budgets = {(r["budget"]["steps"], r["budget"]["batch"]) for r in results.values()}
    note = "\n**These rows had different budgets.**\n" if len(budgets) > 1 else ""
    return table(header, lines) + note


def _read(folder: Path, names: Iterable[str]) -> Results:
    if results := read_results(folder, names):
        return results
    raise typer.BadParameter(f"No row has written its JSON file in {folder}.")


def _write(folder: Path, sections: dict[str, str]) -> None:
    text = "\n".join(f"## {title}\n\n{body}" for title, body in sections.items())
    (folder / "results.md").write_text(text, "utf8")
    print(text)


def _plot(path: Path, label: str, panels: dict[str, Lines]) -> None:
    from matplotlib.figure import Figure  # only the plots need the dev extra

    figure = Figure((5 * len(panels), 4), layout="constrained")
    for axes, (title, lines) in zip(figure.subplots(1, len(panels)), panels.items()):
        for name, line in lines.items():
            scores = [float("nan") if y is None else 100 * y for y in line.values()]
            axes.plot(list(line), scores, "o--" if name.endswith("-S") else "o-", label=name)
        axes.set(title=title, xlabel=label, ylabel="%")
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    app()
