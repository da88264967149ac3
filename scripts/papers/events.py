"""The event pronoun paper's experiments: clusters are scored on ECB+, and pronouns on GUM."""

from functools import partial
from pathlib import Path

import typer

from spacy_rknn.scoring.events import METRICS, score_events
from spacy_rknn.scoring.pronouns import bootstrap_interval, pronoun_counts

from .jobs import Result, choose, numbers, run_jobs
from .training import (
    ROOT,
    Batch,
    Budget,
    Dropout,
    Jobs,
    Rate,
    Row,
    Rows,
    Steps,
    Vectors,
    read_files,
    train_row,
)

PAPER = ROOT / "configs/events_paper.cfg"
# Each sweep's rows, by the value that they have. "paper" is a point of both.
RATIOS = {"1:1": "paper", **{f"1:{n}": f"ratio-{n}" for n in (2, 4, 9)}, "all": "unsampled"}
SHARES = {"0.1": "keep-0.1", "0.2": "paper", "0.3": "keep-0.3", "0.4": "keep-0.4"}
ROWS = {
    "paper": Row("The paper's configuration", PAPER),
    "no-filter": Row("No verb filter", PAPER, {"verb_filter": False}),
    **{f"ratio-{n}": Row(f"Negatives 1:{n}", PAPER, {"negative_ratio": n}) for n in (2, 4, 9)},
    "unsampled": Row("Negatives unsampled", PAPER, {"negative_ratio": None}),
    **{f"keep-{x}": Row(f"Candidates kept {x}", PAPER, {"keep_ratio": x}) for x in (0.1, 0.3, 0.4)},
    "no-characters": Row("No characters", PAPER, {"character_width": 0}),
    "no-attention": Row("No attention", PAPER, {"attention": False}),
    "rnn": Row("Plain RNN", PAPER, {"reader": "rnn"}),
}
CLUSTER_KEYS = (
    *(f"event_{metric}_f{suffix}" for suffix in ("", "_singletons") for metric in METRICS),
    *(f"event_trigger_{k}" for k in "prf"),
)


def main(
    corpus: Path,
    output: Path,
    rows: Rows = "",
    jobs: Jobs = 1,
    steps: Steps = 600,
    batch: Batch = 2,
    seed: int = 0,
    dropout: Dropout = None,
    rate: Rate = None,
    vectors: Vectors = "",
) -> None:
    """CORPUS is the folder that `events.build_corpus` wrote. Each row writes OUTPUT/ROW.json."""
    job = partial(run_row, corpus, Budget(steps, batch, seed, dropout, rate, vectors))
    run_jobs(job, choose(ROWS, rows), output, jobs)


def run_row(corpus: Path, budget: Budget, name: str) -> Result:
    train, dev = ([corpus / f"{x}{part}.spacy" for x in ("gum", "ecb")] for part in ("", "_dev"))
    nlp, _, spent = train_row(ROWS[name], budget, train, dev)
    gum, ecb = (
        read_files(nlp, [corpus / f"report/{x}.spacy"], "predicted") for x in ("gum", "ecb")
    )
    for eg in gum + ecb:
        nlp(eg.predicted)
    on_gum, on_ecb = score_events(gum), score_events(ecb)
    scores = {key: on_ecb[key] for key in CLUSTER_KEYS}
    scores |= {key: value for key, value in on_gum.items() if key.startswith("event_pronoun_")}
    interval = bootstrap_interval([counts.resolution for counts in pronoun_counts(gum)])
    return {**spent, "scores": numbers(scores), "event_pronoun_f_interval": interval}


if __name__ == "__main__":
    typer.run(main)
