"""A relation's score: doubt about its ends, and calibration."""

import numpy as np
import pytest
import spacy
from spacy.training import Example

from spacy_rknn import Relation
from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Coverage, Fact
from spacy_rknn.pipeline.relations.decoding import rescore
from spacy_rknn.pipeline.relations.mentions import span_certainty
from spacy_rknn.scoring.calibration import Calibration

TEXT = (
    "Ingrid Halvorsen was born in Bergen, Norway, in 1961. She studied at Tarn University and "
    "founded Nordvik Marine in Oslo in 1994. Halvorsen is married to Per Aune."
)


@pytest.fixture
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("rknn_relations").require_weights()
    return nlp


def test_a_span_is_as_sure_as_its_start_its_inside_and_its_end():
    outside_begin_inside = np.array([[0.1, 0.8, 0.1], [0.2, 0.1, 0.7], [0.6, 0.1, 0.3]])
    found = span_certainty(outside_begin_inside, np.array([[0, 2], [2, 3]]))
    assert found == pytest.approx([0.9 * 0.7 * 0.7, 0.1 + 0.3 * 0.2])


def test_a_doubtful_end_lowers_a_fact():
    facts = [Fact(0, 1, "a", score=0.9), Fact(0, 2, "a", score=0.9)]
    (kept,) = rescore(facts, [1.0, 0.8, 0.3], Calibration(), 0.5)
    assert (kept.tail, kept.score) == (1, pytest.approx(0.72))


@pytest.mark.parametrize("line", [(0.5, 1.0), (1.5, -1.0)])
def test_the_threshold_applies_to_the_calibrated_score(nlp, line):
    pipe = nlp.get_pipe("rknn_relations")
    pipe.cfg["calibration"] = {"detected": line}
    doc = nlp.make_doc(TEXT)
    (everything,), (kept,) = (pipe.predict([doc], threshold=cut) for cut in (0.0, 0.3))
    assert kept.facts and kept.facts == tuple(f for f in everything.facts if f.score >= 0.3)


def overrated(nlp, complete):
    """Examples whose gold has only every other fact that the model is sure of."""
    reference = nlp(TEXT)
    clusters = [list(entity.mentions) for entity in reference._.entity_clusters]
    sure = [(r.head.i, r.tail.i, r.label) for r in reference._.relations if r.score > 0.5][::2]
    reference._.entity_clusters = clusters
    entities = reference._.entity_clusters
    reference._.relations = [Relation(entities[h], entities[t], label) for h, t, label in sure]
    store.RELATIONS.write(reference, store.RELATIONS.read(reference), coverage=Coverage(complete))
    docs = [nlp.make_doc(TEXT) for _ in range(15)]
    for doc in docs:
        store.ENTITIES.write(doc, store.ENTITIES.read(reference))
    return [Example(doc, reference) for doc in docs]


def test_tuning_on_given_entities_calibrates_raw_text_too(nlp):
    def total():
        return sum(relation.score for relation in nlp(TEXT)._.relations)

    pipe = nlp.get_pipe("rknn_relations")
    examples, pipe.threshold = overrated(nlp, complete=True), 0.05
    before = total()
    pipe.tune(examples)
    assert pipe.cfg["calibration"].keys() == {"given", "detected"}
    assert total() < 0.8 * before


def test_incomplete_gold_does_not_calibrate(nlp):
    pipe = nlp.get_pipe("rknn_relations")
    pipe.tune(overrated(nlp, complete=False))
    assert set(map(tuple, pipe.cfg["calibration"].values())) == {Calibration()}
