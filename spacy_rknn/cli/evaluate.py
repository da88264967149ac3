"""`spacy-rknn evaluate`: score a pipeline on an annotated corpus."""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path

import typer
from spacy.language import Language
from spacy.training import Example
from tqdm import tqdm

from ..errors import RknnError
from ..files import replacing
from ..formats.docbin import read_docs
from ..scoring.facts import NamedTriple
from ..scoring.relations import seen_facts
from ..scoring.report import Component, find_components, score_pipeline
from ..training.corpus import read_examples
from .loading import load_pipeline
from .options import check_json_output
from .score_tables import Scores, score_tables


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
    check_json_output(output, corpus, seen)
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
        typer.echo("\n".join([*notes, *score_tables(scores[component.name])]))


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
