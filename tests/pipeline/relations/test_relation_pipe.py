"""The relation component's settings, and what it makes of entities."""

import logging

import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Config

from spacy_rknn import Coverage, Relation, RknnError
from spacy_rknn.formats.docbin import write_docs
from spacy_rknn.training.corpus import read_examples
from tests import toy

NAME = toy.RELATIONS
BIO = "Marie Curie was born in Warsaw. Curie died in 1934."


@pytest.fixture
def run(bundled, monkeypatch):
    """The bundled relation pipe with other settings, on a text or a Doc."""
    pipe = bundled.get_pipe(NAME)

    def run(doc, **settings):
        monkeypatch.setattr(pipe, "_threshold", settings.pop("threshold", None))
        for name, value in settings.items():
            monkeypatch.setattr(pipe, name, value)
        return pipe(bundled.make_doc(doc) if isinstance(doc, str) else doc)

    return run


def groups(doc):
    return [[mention.text for mention in entity.mentions] for entity in doc._.entity_clusters]


def test_one_thing_is_one_entity_and_one_edge(run):
    doc = run(BIO)
    assert groups(doc)[0] == ["Marie Curie", "Curie"]
    assert ("Marie Curie", "date of death", "1934") in toy.triples(doc)
    assert len(toy.triples(doc)) == len(doc._.relations)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Marie Curie was a physicist. Curie married Pierre Curie in 1895. Curie won twice.",
            {"Marie Curie", "Pierre Curie"},
        ),
        ("The Apple I was a computer made by Apple Inc. in 1976.", {"Apple I", "Apple Inc."}),
        ("Ada Voss (1867–1934) was a painter.", {"1867", "1934"}),
    ],
)
def test_different_things_stay_apart(run, text, names):
    assert names <= {entity.text for entity in run(text)._.entity_clusters}


def test_a_surname_that_two_people_share_is_not_a_third_person(run):
    doc = run("Marie Curie was born in Warsaw. Curie married Pierre Curie in 1895.")
    assert groups(doc) == [["Marie Curie", "Curie"], ["Warsaw"], ["Pierre Curie"], ["1895"]]


def test_entities_that_only_occur_together_are_not_related(run):
    doc = run("On the train Tom Reyes read about Velmora Bank, and Ina Falk talked about Lisbon.")
    assert len(doc._.entity_clusters) == 4 and doc._.relations == []


def test_the_threshold_only_cuts_the_list(run):
    loose, strict = (run(BIO, threshold=value)._.relations for value in (0.001, 0.9))
    assert len(loose) > len(strict) > 0
    assert [repr(r) for r in loose if r.score >= 0.9] == [repr(r) for r in strict]


def test_assigned_entities_are_kept_in_their_order(bundled, run):
    doc = bundled.make_doc(BIO)
    doc._.entity_clusters = [[Span(doc, 5, 6, "town")], [Span(doc, 0, 2, "PER"), doc[7:8]]]
    for _ in range(2):
        assert groups(run(doc)) == [["Warsaw"], ["Marie Curie", "Curie"]]
    assert [(r.head.i, r.label, r.tail.i) for r in doc._.relations] == [(1, "place of birth", 0)]


@pytest.mark.parametrize("source", ["ents", "spans:names"])
@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["", "", ""], [["Marie Curie", "Curie"], ["Warsaw"]]),
        (["NIL", "NIL", "-1"], [["Marie Curie", "Curie"], ["Warsaw"]]),
        (["Q1", "", "Q2"], [["Marie Curie"], ["Warsaw"], ["Curie"]]),
        (["Q1", "Q2", "Q2"], [["Marie Curie"], ["Warsaw", "Curie"]]),
    ],
)
def test_given_mentions_are_grouped_by_id_and_then_by_the_model(
    bundled, run, source, ids, expected
):
    doc = bundled.make_doc(BIO)
    places = [(0, 2, "PERSON"), (5, 6, "GPE"), (7, 8, "PERSON")]
    spans = [Span(doc, *place, kb_id=kb_id) for place, kb_id in zip(places, ids)]
    if source == "ents":
        doc.ents = spans
    else:
        doc.spans["names"] = spans
    assert groups(run(doc, mentions=source)) == expected


def test_the_detector_borrows_ids_from_ents(bundled, run):
    doc = bundled.make_doc(BIO)
    doc.ents = [Span(doc, 5, 6, "GPE", span_id="Q270")]
    assert [e.kb_id for e in run(doc)._.entity_clusters] == [None, "Q270", None]


def test_a_missing_span_group_is_named(run):
    with pytest.raises(RknnError, match=r"doc.spans\['names'\]"):
        run(BIO, mentions="spans:names")


def test_evidence_is_in_the_docs_own_sentences(bundled, run):
    doc = bundled.make_doc(BIO)
    for token in doc[1:]:
        token.is_sent_start = False
    assert {s.text for r in run(doc)._.relations for s in r.evidence} == {BIO}
    born = next(r for r in run(BIO)._.relations if r.label == "place of birth")
    assert [s.text for s in born.evidence] == ["Marie Curie was born in Warsaw."]


def test_a_long_text_is_read_to_its_end_and_entities_keep_their_identity(run):
    towns = ["Leeds", "Porto", "Graz", "Turku", "Lyon", "Cork"]
    first_names = ["Anna", "Peter", "Maria", "John", "Clara", "David", "Sofia"]
    middle = " ".join(
        f"{first_names[i % 7]} Smith visited {towns[i % 6]}, where the weather was mild."
        for i in range(260)
    )
    doc = run(f"Ingrid Halvorsen is a chemist. {middle} Ingrid Halvorsen was born in Bergen.")
    assert ("Ingrid Halvorsen", "place of birth", "Bergen") in toy.triples(doc)
    names = [set(group) for group in groups(doc)]
    assert len(names) == 15 and all(len(group) == 1 for group in names)


@pytest.mark.parametrize(
    "config",
    [
        {"mentions": "ner"},
        {"mentions": "spans:"},
        {"threshold": 50},
        {"extension": "entity_clusters"},
        {"window": 3},
        {"model": {"reader": "gru"}},
        {"model": {"reader_width": 10}},
    ],
)
def test_a_bad_setting_is_named(config):
    with pytest.raises(RknnError, match=next(iter(config.get("model", config)))):
        spacy.blank("en").add_pipe(NAME, config=config)


def test_another_librarys_attribute_is_left_alone(monkeypatch):
    theirs = ("theirs", None, None, None)
    monkeypatch.setitem(spacy.tokens.underscore.Underscore.doc_extensions, "relations", theirs)
    nlp = spacy.blank("en")
    with pytest.raises(RknnError, match="Doc._.relations.*extension"):
        nlp.add_pipe(NAME)
    nlp.add_pipe(NAME, config={"extension": "facts"})
    doc = nlp(BIO)
    assert doc._.relations == "theirs" and toy.triples(doc, "facts")
    Doc.remove_extension("facts")


@pytest.mark.parametrize("reader", ["lstm", "bilstm", "transformer"])
def test_the_papers_configuration_learns(reader):
    paper = dict.fromkeys(["residual", "average_messages", "pair_context", "multilabel"], False)
    nlp = toy.pipeline(NAME, reader=reader, pair_depth=0, entity_id_width=3, **paper)
    toy.train(nlp, 90)
    assert toy.has_learned(nlp, NAME)


def test_it_trains_beside_an_ner_and_a_missed_end_costs_recall():
    nlp = toy.pipeline(NAME, settings={"mentions": "ents"})
    names = {"Ada Voss": "PER", "Orla": "ORG", "Ben": "PER", "Cleo.": "PER", "moved": "LOC"}
    patterns = [{"pattern": name, "label": label} for name, label in names.items()]
    nlp.add_pipe("entity_ruler", first=True)
    nlp.config["initialize"]["components"]["entity_ruler"] = {"patterns": patterns}
    data = toy.examples(nlp)
    toy.train(nlp, 50, data, annotates=["entity_ruler"])
    assert nlp.evaluate([data[0], data[2]])["rel_r"] == 0.5


def test_gold_entities_reach_the_pipeline_only_when_asked_for(tmp_path):
    nlp = spacy.blank("en")
    write_docs(toy.gold_docs(nlp), tmp_path / "toy.spacy")
    raw, given = (
        next(read_examples(nlp, tmp_path / "toy.spacy", kind)) for kind in ("predicted", "gold")
    )
    assert not raw.predicted.user_data and given.predicted._.relations is None
    assert groups(given.predicted) == groups(given.reference)


def test_a_gold_span_inside_a_token_takes_the_token_and_is_counted(caplog):
    nlp = toy.pipeline(NAME)
    gold = Doc(nlp.vocab, words=["p", "53", "binds", "DNA"], spaces=[False, True, True, False])
    gold._.entity_clusters = [[Span(gold, 1, 2, "GENE")], [Span(gold, 3, 4, "GENE")]]
    gold._.relations = [Relation(*gold._.entity_clusters, "binds")]
    with caplog.at_level(logging.WARNING, "spacy"):
        toy.train(nlp, 40, [Example(nlp.make_doc(gold.text), gold)])
    assert "1 gold mentions start or end inside a token" in caplog.text
    assert toy.triples(nlp(gold.text)) == {("p53", "binds", "DNA")}


def test_undirected_and_reflexive_labels_are_learned_as_such():
    nlp = toy.pipeline(NAME)
    docs = toy.gold_docs(nlp)
    orla = docs[2]._.entity_clusters[1]
    docs[2]._.relations += [Relation(orla, orla, "owns")]
    toy.train(nlp, 60, toy.examples(nlp, docs))
    assert [(r.label, r.directed) for r in nlp(docs[1].text)._.relations] == [("spouse", False)]
    assert ("Orla", "owns", "Orla") in toy.triples(nlp(docs[2].text))


def test_a_fact_missing_from_incomplete_documents_is_still_learned():
    scores = {}
    for complete in (True, False):
        nlp = toy.pipeline(NAME, settings={"threshold": 0.01})
        docs = [toy.gold(nlp, *toy.STORIES[2]) for _ in range(4)]
        for doc in docs[1:]:
            doc._.relations = []
            doc._.annotation_coverage = {"relations": Coverage(complete=complete)}
        toy.train(nlp, 120, toy.examples(nlp, docs))
        scores[complete] = max(r.score for r in nlp(docs[0].text)._.relations)
    assert scores[True] < 0.4 and scores[False] > 0.7


def test_a_label_that_arrives_after_initialising_is_named():
    nlp = toy.pipeline(NAME)
    data = toy.examples(nlp)
    nlp.initialize(lambda: data[:1])
    with pytest.raises(RknnError, match="'spouse'"):
        nlp.update(data)


def test_the_threshold_is_tuned_on_dev_and_saved(tmp_path):
    path = toy.write_config(toy.pipeline(NAME), tmp_path, max_steps=12, eval_frequency=12)
    config = Config().from_disk(path, interpolate=False)
    config["training"]["before_to_disk"] = {"@callbacks": "spacy-rknn.tune_thresholds.v1"}
    config.to_disk(path)
    train(path, tmp_path)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.get_pipe(NAME).threshold != 0.5
    assert nlp.evaluate(toy.examples(nlp))["rel_f"] >= nlp.meta["performance"]["rel_f"]
