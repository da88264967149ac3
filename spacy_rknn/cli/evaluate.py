"""`spacy-rknn evaluate`: score a pipeline on an annotated corpus."""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

import typer
from spacy.language import Language
from spacy.training import Example
from tqdm import tqdm
from wasabi import table

from ..errors import RknnError
from ..files import replacing
from ..formats.docbin import read_docs
from ..scoring.facts import NamedTriple
from ..scoring.relations import seen_facts
from ..scoring.report import Component, find_components, score_pipeline
from ..training.corpus import read_examples
from .loading import load_pipeline

Scores = dict[str, Any]

_PRF_ROWS = {
    "Relations": "rel_",
    "  within a sentence": "rel_intra_",
    "  across sentences": "rel_inter_",
    "Related pairs, any label": "rel_pair_",
    "Entity mentions": "rel_mention_",
    "Event triggers": "event_trigger_",
    "Pronoun detection": "event_pronoun_detection_",
    "Pronoun resolution": "event_pronoun_",
}
_SINGLE_ROWS = {
    "AUC": "rel_auc",
    "Ign F1": "rel_ign_f",
    "Ign AUC": "rel_ign_auc",
    "Entity grouping, B3": "rel_grouping_b3",
    "Evidence F1": "rel_evidence_f",
    "  by the baseline rule": "rel_evidence_rule_f",
    "Clause F1": "event_clause_f",
}
_CLUSTER_COLUMNS = ("MUC", "B3", "CEAF-e", "BLANC", "CoNLL", "AVG")


class Entities(StrEnum):
    gold = "gold"
    predicted = "predicted"


def evaluate(
    model: str = typer.Argument(help="A pipeline's folder or package name, or 'bundled'."),
    corpus: Path = typer.Argument(help="A .spacy file with gold, or a folder of them."),
    entities: Entities = typer.Option(
        Entities.predicted, help="Give the model the gold entities, or only the raw text."
    ),
    output: Path | None = typer.Option(None, "--output", "-o", help="Also write JSON here."),
    seen: Path | None = typer.Option(
        None, help="The training corpus. The Ign scores leave out its facts."
    ),
    gpu_id: int = typer.Option(-1, help="The GPU to use, or -1 for the CPU."),
) -> None:
    """Score a pipeline's relations and events on an annotated corpus."""
    _check_output(output, corpus, seen)
    with replacing(output) if output else nullcontext() as scratch:
        nlp = load_pipeline(model, gpu_id)
        examples = list(read_examples(nlp, corpus, entities.value))
        components = _shared_components(nlp, examples, model, corpus)
        known = {
            c.name: _seen_facts(nlp, seen, c.extension) for c in components if seen and c.extension
        }
        usable = [eg for eg in examples if any(c.coverages(eg.reference) for c in components)]
        progress = partial(tqdm, unit="doc", delay=1, disable=None)
        scores = score_pipeline(nlp, usable, components, known, progress)
        if scratch:
            run = {"model": model, "corpus": str(corpus), "documents": len(usable)}
            run |= {"entities": entities.value, "seen": str(seen) if known else None}
            scratch.write_text(json.dumps(run | _flatten(scores), indent=2) + "\n", "utf8")
    for component in components:
        notes = _notes(component, examples, entities, seen)
        typer.echo("\n".join([*notes, *_tables(scores[component.name])]))


def _check_output(output: Path | None, *inputs: Path | None) -> None:
    if output is None or not output.exists():
        return
    if output.is_dir() or any(path and path.exists() and output.samefile(path) for path in inputs):
        raise RknnError(f"--output {output} is a folder or an input. Name a .json file.")


def _shared_components(
    nlp: Language, examples: Sequence[Example], model: str, corpus: Path
) -> list[Component]:
    present = find_components(nlp)
    if not present:
        raise RknnError(
            f"The pipeline '{model}' has neither rknn_relations nor event_pronoun_coref. "
            "Use `spacy evaluate` for other components."
        )
    if not examples:
        raise RknnError(f"{corpus} holds no documents.")
    shared = [c for c in present if any(c.coverages(eg.reference) for eg in examples)]
    if not shared:
        wanted = dict.fromkeys("relations" if c.extension else "complete events" for c in present)
        raise RknnError(
            f"Nothing to score: '{model}' needs gold {' or '.join(wanted)}, and no document in "
            f"{corpus} has any. Choose a corpus that does. If this one should, save it with "
            "DocBin(store_user_data=True) or make it with `spacy-rknn convert`."
        )
    return shared


def _seen_facts(nlp: Language, path: Path, extension: str) -> frozenset[NamedTriple]:
    facts = seen_facts(read_docs(path, nlp.vocab), extension=extension)
    if not facts:
        raise RknnError(f"--seen {path} holds no relations. Give the model's training corpus.")
    return facts


def _flatten(by_component: dict[str, Scores]) -> Scores:
    """spaCy's flat keys. A second component of one kind goes under its own name."""
    flat: Scores = {}
    for name, scores in by_component.items():
        flat |= {name: scores} if flat.keys() & scores.keys() else scores
    return flat


def _notes(
    component: Component, examples: Sequence[Example], entities: Entities, seen: Path | None
) -> Iterator[str]:
    annotated = [found for eg in examples if (found := component.coverages(eg.reference))]
    given = component.extension and entities is Entities.gold
    source = "given the gold entities" if given else "from raw text"
    yield f"{component.name}, {source}, on {len(annotated)} of {len(examples)} documents"
    if not component.extension:
        return
    if not given:
        yield "The entities are predicted. Pass --entities gold to give the model the corpus's."
    if seen:
        yield f"The Ign scores leave out the facts in {seen}."
    else:
        yield "For the Ign scores, which leave out facts seen in training, pass --seen TRAIN.spacy."
    if incomplete := sum(not all(found) for found in annotated):
        yield f"Precision is understated: the gold is marked incomplete in {incomplete} of them."


def _tables(scores: Scores) -> Iterator[str]:
    prf = {name: [scores.get(prefix + k) for k in "prf"] for name, prefix in _PRF_ROWS.items()}
    yield from _table(("", "P", "R", "F1"), prf)
    for task, prefix in _PRF_ROWS.items():
        if interval := scores.get(f"{prefix}f_interval"):
            yield f"{task} F1, 95% bootstrap interval: {' to '.join(map(_percent, interval))}"
    yield from _table(("", "Score"), {name: [scores.get(k)] for name, k in _SINGLE_ROWS.items()})
    keys = [f"event_{name.lower().replace('-', '')}_f" for name in _CLUSTER_COLUMNS]
    clusters = {
        name: [scores.get(key + suffix) for key in keys]
        for name, suffix in (("without singletons", ""), ("with singletons", "_singletons"))
    }
    yield from _table(("Event clusters, F1", *_CLUSTER_COLUMNS), clusters)
    labels = {name: [s[k] for k in "prf"] for name, s in (scores.get("rel_per_type") or {}).items()}
    yield from _table(("Label", "P", "R", "F1"), labels)


def _table(header: Sequence[str], rows: dict[str, list[Any]]) -> Iterator[str]:
    """The rows that were measured, if there are any."""
    data = [[name, *map(_percent, row)] for name, row in rows.items() if None not in row]
    if data:
        aligns: Any = ["l"] + ["r"] * (len(header) - 1)
        yield table(data, header=header, divider=True, aligns=aligns, max_col=60)


def _percent(score: float) -> str:
    return f"{100 * score:.2f}"
