"""Write a training corpus from the gold and from a teacher's labels."""

import random
from collections import defaultdict
from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import spacy
import typer

from spacy_rknn.annotations.records import Fact
from spacy_rknn.formats.docbin import read_docs, write_docs
from spacy_rknn.pipeline.tokens import with_plain_tokens

from .samples import Sample, from_doc, to_doc
from .sources import N_COMPLETE, read_docred, read_redocred, read_written, with_implied
from .variants import Renamer, detokenised, lowercased, mixtures

N_NEWS, CHUNK = 2200, 1000


def main(corpora: Path, relabelled: Path, news: Path, output: Path) -> None:
    """RELABELLED and NEWS are what `relabel` made of to-label.spacy and news.spacy."""
    rng = random.Random(0)
    with Pool() as pool:
        reading = [
            pool.map_async(_read, sorted(p.glob("*.spacy")) or [p]) for p in (relabelled, news)
        ]
        complete = read_redocred(corpora, "dev")[:N_COMPLETE]
        gold = list(with_implied(read_docred(corpora), complete))
        written, rename = read_written()[0], Renamer(gold + complete)
        opinions, ordinary = ([s for part in parts.get() for s in part] for parts in reading)

        by_id = defaultdict(list)
        for sample in opinions:
            by_id[sample.id].append(sample)
        docred = [_combine(sample, by_id.pop(sample.id)) for sample in gold]
        crops = [samples[0] for samples in by_id.values()]
        ordinary = sorted(ordinary, key=lambda s: -len(s.entities) / (len(s.words) + 60))[:N_NEWS]
        articles = [*docred, *complete * 2]
        train = [*articles, *written, *ordinary, *crops]
        train += [rename(s, rng) for s in [*docred, *complete * 2, *written] * 2]
        train += [rename(s, rng) for s in mixtures(docred, 800, rng) + mixtures(written, 200, rng)]
        rng.shuffle(train)
        chunks = [(i, train[i : i + CHUNK]) for i in range(0, len(train), CHUNK)]
        print(sum(pool.starmap(partial(_write, output), chunks)), "documents")


def _read(path: Path) -> list[Sample]:
    nlp, samples = spacy.blank("en"), []
    for doc in read_docs(path, nlp.vocab):
        plain = with_plain_tokens(doc, nlp.make_doc)
        plain.user_data = doc.user_data
        samples.append(replace(from_doc(plain), complete=True))
    return samples


def _combine(gold: Sample, opinions: list[Sample]) -> Sample:
    """The gold facts, and the others with the teacher's mean score. `opinions` may be renamed."""
    facts: dict[tuple[int, int, str], Fact] = {}
    for fact in (fact for opinion in opinions for fact in opinion.facts):
        earlier = facts.get(fact[:3], Fact(*fact[:3], score=0.0))
        facts[fact[:3]] = earlier._replace(score=earlier.score + fact.score / len(opinions))
    facts.update({fact[:3]: fact for fact in gold.facts})
    return replace(gold, facts=list(facts.values()), complete=True)


def _write(folder: Path, number: int, samples: list[Sample]) -> int:
    """Most documents are spaced as people write, and a few lose their capitals."""
    rng, vocab, docs = random.Random(number), spacy.blank("en").vocab, []
    for sample in samples:
        if all(sample.spaces[:-1]) and rng.random() < 0.65:
            sample = detokenised(sample, join_hyphens=rng.random() < 0.7)
        docs.append(to_doc(lowercased(sample) if rng.random() < 0.02 else sample, vocab))
    return write_docs(docs, folder / f"{number:05}.spacy")


if __name__ == "__main__":
    typer.run(main)
