"""The command, on rule-based components whose scores can be worked out by eye."""

import json
import re

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_rknn import Coverage, EventPronoun, Relation
from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Fact, Graph, Mention, PronounLink, make_entity
from spacy_rknn.formats.docbin import write_docs
from spacy_rknn.scoring.events import score_events
from spacy_rknn.scoring.relations import score_relations

NLP = spacy.blank("en")


@Language.factory(
    "chain_of_names", default_config={"extension": "relations"}, default_score_weights={"rel_f": 1}
)
class ChainOfNames:
    """Each entity knows the next. From raw text, the entities are the capitalised words."""

    def __init__(self, nlp, name, extension):
        self.extension = extension

    def __call__(self, doc):
        names = (Mention(*name.span(), "PER") for name in re.finditer(r"[A-Z]\w+", doc.text))
        entities = store.ENTITIES.read(doc) or [make_entity(doc.text, [name]) for name in names]
        facts = [Fact(i, i + 1, "knows", score=0.95) for i in range(len(entities) - 1)]
        store.graph_layer(self.extension).write(doc, Graph(entities, facts), predicted=True)
        return doc

    def score(self, examples, **options):
        return score_relations(examples, extension=self.extension, **options)


@Language.factory("this_means_second_word", default_score_weights={"event_pronoun_f": 1})
class ThisMeansSecondWord:
    def __init__(self, nlp, name):
        self.score = score_events

    def __call__(self, doc):
        trigger = (doc[1].idx, doc[1].idx + len(doc[1]))
        links = [PronounLink(m.span(), trigger, trigger) for m in re.finditer("This", doc.text)]
        store.EVENT_PRONOUNS.write(doc, links, predicted=True)
        return doc


def relation_doc():
    doc = NLP("Ann met Bob and then Cy Lund.")
    doc._.entity_clusters = [[doc[0:1]], [doc[2:3]], [doc[5:7]]]
    ann, bob, cy = doc._.entity_clusters
    doc._.relations = [Relation(ann, bob, "knows"), Relation(bob, cy, "knows")]
    return doc


def event_doc(text="Prices rose. This hurt.", trigger=1):
    doc = NLP(text)
    antecedent, pronoun = doc[trigger : trigger + 1], doc[-3:-2]
    doc._.event_mentions = [antecedent, pronoun]
    doc._.event_clusters = [[antecedent, pronoun]]
    doc._.event_pronouns = [EventPronoun(pronoun, antecedent, doc[: trigger + 1])]
    return doc


@pytest.fixture
def evaluate(cli, tmp_path, monkeypatch):
    """Save the Docs and a pipeline, and run the command on them from their folder."""
    monkeypatch.chdir(tmp_path)

    def run(docs, *options, pipes=(("chain_of_names", {}), ("this_means_second_word", {}))):
        nlp = spacy.blank("xx")
        for number, (factory, config) in enumerate(pipes):
            nlp.add_pipe(factory, f"pipe{number}", config=config)
        nlp.to_disk("model")
        if docs is not None:
            write_docs(docs, "test.spacy")
        result = cli("evaluate", "model", "test.spacy", "--output", "scores.json", *options)
        written = tmp_path / "scores.json"
        return result, json.loads(written.read_text()) if written.exists() else None

    return run


def test_the_default_is_raw_text_and_says_so(evaluate):
    result, scores = evaluate([relation_doc(), NLP("Nothing is Marked Here.")])
    assert (result.status, result.err) == (0, "")
    assert "pipe0, from raw text, on 1 of 2 documents" in result.out
    assert re.search(r"Relations +33.33 +50.00 +40.00", result.out)
    assert re.search(r"knows +33.33 +50.00 +40.00", result.out)
    assert "pipe1" not in result.out and "event_pronoun_f" not in scores
    assert (scores["entities"], scores["documents"], scores["seen"]) == ("predicted", 1, None)
    assert (scores["rel_f"], scores["rel_ign_f"]) == (pytest.approx(0.4), None)
    assert scores["rel_calibration"][-1]["share_right"] == pytest.approx(1 / 3)


def test_gold_entities(evaluate):
    result, scores = evaluate([relation_doc()], "--entities", "gold")
    assert "given the gold entities" in result.out
    assert (scores["entities"], scores["rel_f"]) == ("gold", 1)


def test_ign_scores_name_the_seen_corpus(evaluate):
    write_docs([relation_doc()], "train.spacy")
    result, scores = evaluate([relation_doc()], "--seen", "train.spacy")
    assert "The Ign scores leave out the facts in train.spacy" in result.out
    assert re.search(r"Ign F1 +0.00", result.out)
    assert (scores["seen"], scores["rel_ign_f"]) == ("train.spacy", 0)


def test_incomplete_gold_is_pointed_out(evaluate):
    doc = relation_doc()
    doc._.annotation_coverage = {"relations": Coverage(complete=False)}
    assert "marked incomplete in 1 of them" in evaluate([doc, relation_doc()])[0].out


def test_each_component_is_scored_on_the_documents_that_annotate_it(evaluate):
    result, scores = evaluate(
        [relation_doc(), event_doc(), event_doc("Oil prices rose. This hurt.", 2)]
    )
    assert "pipe1, from raw text, on 2 of 3 documents" in result.out
    assert re.search(r"Pronoun resolution +50.00 +50.00 +50.00", result.out)
    assert "Pronoun resolution F1, 95% bootstrap interval: 0.00 to 100.00" in result.out
    assert re.search(r"with singletons( +0.00){6}", result.out)
    assert (scores["rel_f"], scores["event_pronoun_f"]) == (pytest.approx(0.4), 0.5)
    assert scores["event_pronoun_detection_f_interval"] == [1, 1]


def test_a_second_relation_component_keeps_its_own_scores(evaluate):
    pipes = [("chain_of_names", {}), ("chain_of_names", {"extension": "facts"})]
    doc = relation_doc()
    store.graph_layer("facts").write(doc, store.RELATIONS.read(doc)._replace(facts=()))
    _, scores = evaluate([doc], pipes=pipes)
    assert (scores["rel_r"], scores["pipe1"]["rel_r"]) == (0.5, 0)


def assert_refused(outcome, *phrases):
    result, scores = outcome
    assert (result.status, result.out, scores) == (1, "", None)
    assert all(phrase in result.err for phrase in phrases), result.err


def test_a_model_and_a_corpus_that_share_nothing(evaluate):
    outcome = evaluate([event_doc()], pipes=[("chain_of_names", {})])
    assert_refused(outcome, "needs gold relations", "test.spacy")
    assert_refused(evaluate([event_doc()], pipes=[("sentencizer", {})]), "neither rknn_relations")


def test_a_corpus_that_is_missing_empty_damaged_or_stripped(evaluate, tmp_path):
    assert_refused(evaluate(None), "test.spacy")
    assert_refused(evaluate([]), "test.spacy holds no documents")
    (tmp_path / "test.spacy").write_text('{"text": "Ann met Bob."}')
    assert_refused(evaluate(None), "test.spacy", "spacy-rknn convert")
    DocBin(docs=[relation_doc()]).to_disk("test.spacy")
    assert_refused(evaluate(None), "store_user_data=True")


def test_a_seen_corpus_without_relations(evaluate):
    write_docs([event_doc()], "train.spacy")
    assert_refused(evaluate([relation_doc()], "--seen", "train.spacy"), "holds no relations")


@pytest.mark.parametrize("output", ["test.spacy", "train.spacy", "model"])
def test_the_output_never_replaces_an_input(evaluate, output):
    assert_refused(evaluate([relation_doc()], "--output", output), "Name a .json file")
    assert evaluate(None)[0].status == 0


def test_a_failed_run_keeps_the_earlier_scores(evaluate):
    _, earlier = evaluate([relation_doc()])
    result, scores = evaluate([])
    assert (result.status, scores) == (1, earlier)
