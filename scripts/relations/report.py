"""The relation model's published figures, on Re-DocRED and on altered copies of it."""

import random
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import spacy
import srsly
import typer
from faker import Faker
from spacy.language import Language
from spacy.training import Example

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Graph, Mention
from spacy_rknn.pipeline.relations.pipe import CANDIDATE_THRESHOLD
from spacy_rknn.scoring.relations import calibration_curve, score_relations, seen_facts

from .samples import Sample, to_doc
from .sources import N_COMPLETE, read_docred, read_redocred, read_written
from .variants import Renamer, detokenised

PARTS = "given,sentences,raw,detokenised,renamed,joined,written"
JOINED = 10


def main(
    corpora: Path, output: Path, split: str = "test", model: Path | None = None, parts: str = PARTS
) -> None:
    """Without --model, the bundled weights. `--split dev` is the 100 tuning documents."""
    nlp = spacy.load(model) if model else spacy.blank("en")
    if not model:
        nlp.add_pipe("rknn_relations")
    revised = read_redocred(corpora, "dev")
    samples = revised[N_COMPLETE:] if split == "dev" else read_redocred(corpora, "test")
    report = {}
    for part in parts.split(","):
        if part in ("given", "renamed"):
            trained_on = read_docred(corpora) + revised[:N_COMPLETE]
            seen = seen_facts(to_doc(sample, nlp.vocab) for sample in trained_on)
            chosen = samples if part == "given" else invent_names(samples, trained_on)
            report[part] = score(nlp, chosen, given=True, seen=seen)
        elif part == "sentences":
            report[part] = score(nlp, samples, given=True, sentences=True)
        elif part == "joined":
            report[part] = score_joined(nlp, samples)
        else:
            texts = read_written()[1] if part == "written" else samples
            report[part] = score(
                nlp, [*map(detokenised, texts)] if part == "detokenised" else texts
            )
        shown = {k: round(v, 4) for k, v in report[part].items() if isinstance(v, float)}
        print(part, shown, flush=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, report)


def score(
    nlp: Language,
    samples: Sequence[Sample],
    given: bool = False,
    sentences: bool = False,
    seen: Any = None,
) -> dict:
    """From the text alone, unless the entities are `given` or the `sentences` too."""
    references = [to_doc(sample, nlp.vocab) for sample in samples]
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in references]
    if sentences:
        for eg in examples:
            opens = {sentence.start_char for sentence in eg.reference.sents}
            for token in eg.predicted:
                token.is_sent_start = token.idx in opens
    if given:
        for eg in examples:
            store.ENTITIES.write(eg.predicted, store.ENTITIES.read(eg.reference))
    pipe, docs = nlp.get_pipe("rknn_relations"), [eg.predicted for eg in examples]
    candidates = pipe.predict(docs, threshold=CANDIDATE_THRESHOLD)
    kept = [g._replace(facts=[f for f in g.facts if f.score >= pipe.threshold]) for g in candidates]
    pipe.set_annotations(docs, kept)
    scores = score_relations(examples, candidates=candidates, seen=seen)
    scores["calibration"] = calibration_curve(examples, candidates)
    if given:
        scores["false_positive_rate"] = false_positive_rate(examples)
    return scores


def false_positive_rate(examples: Sequence[Example]) -> float:
    """Of the pairs that share a sentence and have no relation, the share that are given one."""
    unrelated = wrong = 0
    for eg in examples:
        gold, found = (store.RELATIONS.read(doc) for doc in (eg.reference, eg.predicted))
        sentences = [
            {m.sent.start for m in entity.mentions} for entity in eg.reference._.entity_clusters
        ]
        pairs = {
            (a, b) for a, x in enumerate(sentences) for b, y in enumerate(sentences[:a]) if x & y
        }
        pairs -= {(max(f[:2]), min(f[:2])) for f in gold.facts}
        unrelated += len(pairs)
        wrong += len(pairs & {(max(f[:2]), min(f[:2])) for f in found.facts})
    return wrong / unrelated


def invent_names(samples: Sequence[Sample], trained_on: Sequence[Sample]) -> list[Sample]:
    """Names from Faker, which training never uses. Countries and ordinary words stay."""
    Faker.seed(0)
    fake, rng = Faker(["en_US", "de_DE", "it_IT", "nl_NL", "es_ES"]), random.Random(0)
    sources = {"given": ["first_name"], "PER": ["last_name"], "ORG": ["last_name", "city"]}

    def invent(kind: str) -> str:
        return max(getattr(fake, rng.choice(sources.get(kind, ["city"])))().split(), key=len)

    renamer = Renamer(trained_on)
    return [renamer.rename(sample, invent, keep_well_known=False) for sample in samples]


def score_joined(nlp: Language, samples: Sequence[Sample]) -> dict:
    """Read ten documents as one text, then score each on what was found within it."""
    references = [to_doc(sample, nlp.vocab) for sample in samples]
    groups = [references[i : i + JOINED] for i in range(0, len(references), JOINED)]
    examples = []
    for group, whole in zip(groups, nlp.pipe(" ".join(d.text for d in g) for g in groups)):
        graph = store.RELATIONS.read(whole)
        for reference, start in zip(group, accumulate((len(d.text) + 1 for d in group), initial=0)):
            examples.append(Example(nlp.make_doc(reference.text), reference))
            part = _within(graph, start, start + len(reference.text))
            store.RELATIONS.write(examples[-1].predicted, part, predicted=True)
    return {key: score_relations(examples)[key] for key in ("rel_p", "rel_r", "rel_f")}


def _within(graph: Graph, start: int, end: int) -> Graph:
    """Every fact between two entities that are named in the range, wherever it was found."""
    entities, number = [], {}
    for i, entity in enumerate(graph.entities):
        inside = [m for m in entity.mentions if start <= m.start and m.end <= end]
        if inside:
            number[i] = len(entities)
            moved = tuple(Mention(m.start - start, m.end - start, m.label) for m in inside)
            entities.append(entity._replace(mentions=moved))
    facts = [
        f._replace(head=number[f.head], tail=number[f.tail], evidence=())
        for f in graph.facts
        if f.head in number and f.tail in number
    ]
    return Graph(tuple(entities), tuple(facts))


if __name__ == "__main__":
    typer.run(main)
