"""The event model's figures, with the baseline and the interval that `evaluate` does not give."""

from collections import defaultdict
from pathlib import Path

import snowballstemmer
import spacy
import srsly
import typer
from spacy.training import Example

from spacy_rknn.annotations import store
from spacy_rknn.resolve import MIN_SCORE
from spacy_rknn.scoring.events import score_events
from spacy_rknn.scoring.pronouns import bootstrap_interval, pronoun_counts, score_links
from spacy_rknn.training.corpus import read_examples


def main(corpora: list[Path], model: Path | None = None, output: Path | None = None) -> None:
    """Print each corpus's scores as JSON. Without --model, those of the bundled weights."""
    nlp = spacy.load(model) if model else spacy.blank("en")
    if not model:
        nlp.add_pipe("event_pronoun_coref")
    report = {}
    for corpus in corpora:
        examples = list(read_examples(nlp, corpus, "predicted"))
        for eg in examples:
            nlp(eg.predicted)
        scores = score_events(examples)
        if counts := pronoun_counts(examples):
            scores["event_pronoun_f_interval"] = bootstrap_interval([c.resolution for c in counts])
            cuts = sorted({0.5, MIN_SCORE, 0.7, 0.8})
            scores["rewrites"] = {str(cut): score_links(examples, cut)._asdict() for cut in cuts}
        if scores["event_conll_f"] is not None:
            scores["same_stem_conll_f"] = score_events(map(link_by_stem, examples))["event_conll_f"]
        report[str(corpus)] = {key: value for key, value in scores.items() if value is not None}
    print(srsly.json_dumps(report, indent=2))
    if output:
        srsly.write_json(output, report)


def link_by_stem(eg: Example) -> Example:
    """Cluster the predicted triggers by the Snowball stem of their first word."""
    doc, groups = eg.predicted, defaultdict(list)
    stem, text = snowballstemmer.stemmer("english").stemWord, doc.text
    for mention in store.EVENT_MENTIONS.read(doc):
        if mention.label != "pronoun":
            groups[stem(text[mention.start : mention.end].lower().split()[0])].append(mention[:2])
    store.EVENT_CLUSTERS.write(doc, tuple(tuple(g) for g in groups.values() if len(g) > 1))
    return eg


if __name__ == "__main__":
    typer.run(main)
