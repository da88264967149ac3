"""What the int8 encoder costs in F1: python -m benchmarks.int8_accuracy CORPUS.spacy"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from spacy_rknn.scoring.report import find_components, score_pipeline
from spacy_rknn.training.corpus import read_examples

from .measure import Figure
from .workload import EVENTS, RELATIONS

# Each component's factory, the ways in which it is given entities, and each score's bar.
CASES = {
    "relations": (RELATIONS, ("gold", "predicted"), {"rel_f": 0.3, "rel_auc": None}),
    "events": (EVENTS, ("predicted",), {"event_conll_f": 1.0, "event_pronoun_f": None}),
}


def load(model: str | None, factory: str, int8: bool) -> Language:
    if model:
        return spacy.load(model, config={f"components.{factory}.model.tok2vec.int8": int8})
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config={"model": {"tok2vec": {"int8": int8}}})
    return nlp


def score(nlp: Language, factory: str, corpus: Path, entities: str) -> dict[str, float]:
    examples = list(read_examples(nlp, corpus, entities))
    components = [c for c in find_components(nlp) if c.name == factory]
    return score_pipeline(nlp, examples, components, {}, _no_progress)[factory]


def _no_progress(items: Iterable[Any], **_: Any) -> Iterable[Any]:
    return items


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--component", choices=CASES, default="relations")
    parser.add_argument("--model", help="a trained pipeline, in place of the bundled weights")
    options = parser.parse_args()
    factory, ways, bars = CASES[options.component]
    pipelines = [load(options.model, factory, int8) for int8 in (False, True)]
    figures = []
    for entities in ways:
        full, fast = (score(nlp, factory, options.corpus, entities) for nlp in pipelines)
        for key, bar in bars.items():
            if full.get(key) is not None:
                name = f"{key}, {entities} entities" if len(ways) > 1 else key
                detail = f"fp32 {100 * full[key]:.2f}, int8 {100 * fast[key]:.2f}"
                figures.append(
                    Figure(name, 100 * (full[key] - fast[key]), "lost", detail, most=bar)
                )
                print(figures[-1].describe(), flush=True)
    raise SystemExit(not all(figure.met for figure in figures))


if __name__ == "__main__":
    main()
