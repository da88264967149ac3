"""The RK-NN paper's experiments: train each row, and score it with the entities given."""

from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.training import Example

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Graph
from spacy_rknn.pipeline.relations.pipe import CANDIDATE_THRESHOLD
from spacy_rknn.scoring.relations import score_relations, seen_facts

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

PAPER, DEFAULT = ROOT / "configs/relations_paper.cfg", ROOT / "scripts/relations/bundled.cfg"
PERCENTS = (20, 40, 60, 80, 100)
_TRANSFORMER = {"reader": "transformer", "reader_depth": 3}
_FORGETFUL = dict.fromkeys(("reasoner", "semantic_memory", "entity_memory"), False)
ROWS = {
    "cnn-s": Row("CNN-S", PAPER, {"reader": "cnn", "flat": True}),
    "transformer-s": Row("Transformer-S", PAPER, {**_TRANSFORMER, "flat": True}),
    "lstm-s": Row("LSTM-S", PAPER, {"reader": "lstm", "flat": True}),
    "bilstm-s": Row("BiLSTM-S", PAPER, {"flat": True}),
    "transformer": Row("RK-NN (Transformer)", PAPER, _TRANSFORMER),
    "lstm": Row("RK-NN (LSTM)", PAPER, {"reader": "lstm"}),
    "bilstm": Row("RK-NN (BiLSTM)", PAPER),
    "no-reasoner": Row("RK-NN (BiLSTM) −R", PAPER, {"reasoner": False}),
    "no-semantic": Row("RK-NN (BiLSTM) −R −S-MEM", PAPER, {**_FORGETFUL, "entity_memory": True}),
    "no-entity": Row("RK-NN (BiLSTM) −R −E-MEM", PAPER, {**_FORGETFUL, "semantic_memory": True}),
    "no-memories": Row("RK-NN (BiLSTM) −R −S-MEM −E-MEM", PAPER, _FORGETFUL),
    "default": Row("Default", DEFAULT),
    "default-no-memories": Row("Default −R −S-MEM −E-MEM", DEFAULT, _FORGETFUL),
}


def main(
    corpus: Path,
    output: Path,
    rows: Rows = "",
    jobs: Jobs = 1,
    steps: Steps = 800,
    batch: Batch = 3,
    seed: int = 0,
    dropout: Dropout = None,
    rate: Rate = None,
    vectors: Vectors = "",
    encoder: Annotated[str, typer.Option(help="The default rows' encoder, if not MiniLM.")] = "",
) -> None:
    """CORPUS is the folder that `rknn_corpus` wrote. Each row writes OUTPUT/ROW.json."""
    job = partial(run_row, corpus, Budget(steps, batch, seed, dropout, rate, vectors), encoder)
    run_jobs(job, choose(ROWS, rows), output, jobs)


def run_row(corpus: Path, budget: Budget, encoder: str, name: str) -> Result:
    row = ROWS[name]
    if row.config == DEFAULT:  # in full precision, as the other rows are
        tok2vec = {"tok2vec.int8": False, **({"tok2vec.name": encoder} if encoder else {})}
        row = replace(row, model=row.model | tok2vec)
    nlp, train, spent = train_row(
        row, budget, [corpus / "train.spacy"], [corpus / "dev.spacy"], "gold"
    )
    test = read_files(nlp, [corpus / "test.spacy"], "gold")
    test.sort(key=count_mentions, reverse=True)
    candidates = _annotate(nlp.get_pipe("rknn_relations"), test)
    seen = seen_facts(eg.reference for eg in train)
    scores = score_relations(test, candidates=candidates, seen=seen)
    by_mentions = {}
    for percent in PERCENTS:
        n = ceil(len(test) * percent / 100)
        part = scores if n == len(test) else score_relations(test[:n], candidates=candidates[:n])
        by_mentions[str(percent)] = {key: part[key] for key in ("rel_f", "rel_auc")}
    return {**spent, "scores": numbers(scores), "by_mentions": by_mentions}


def count_mentions(eg: Example) -> int:
    return sum(len(entity.mentions) for entity in store.ENTITIES.read(eg.reference) or ())


def _annotate(pipe: Any, examples: list[Example]) -> list[Graph]:
    """Write the facts that reach the threshold, and return all that AUC looks at."""
    docs = [eg.predicted for eg in examples]
    candidates = pipe.predict(docs, threshold=CANDIDATE_THRESHOLD)
    kept = [g._replace(facts=[f for f in g.facts if f.score >= pipe.threshold]) for g in candidates]
    pipe.set_annotations(docs, kept)
    return candidates


if __name__ == "__main__":
    typer.run(main)
