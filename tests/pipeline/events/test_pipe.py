import pickle

import pytest
import spacy
import torch
from spacy.tokens import DocBin

from spacy_rknn import RknnError, resolve_text
from spacy_rknn.nn.events.pairs import PairScorer
from spacy_rknn.pipeline.events import soft

NAME = "event_pronoun_coref"
MILL = "The mill closed in May. This hurt the town. The closure was final."
PAPER = {
    "reader": "bilstm",
    "character_width": 100,
    "features": ["pos", "tense", "event_type", "text_type"],
    "keep_ratio": 0.2,
    "negative_ratio": 1.0,
}


def test_learns_triggers_clusters_pronouns_and_clauses(lab, trained):
    for eg in lab.examples(trained):
        assert lab.summary(trained(eg.text)) == lab.summary(eg.reference)
    doc = trained(MILL)
    assert [span.text for span in doc.spans["event_clusters_1"]] == ["closed", "This", "closure"]
    assert resolve_text(doc) == MILL.replace("This", "This [The mill closed in May]")
    scores = trained.evaluate(lab.examples(trained))
    assert scores["event_pronoun_f"] == scores["event_conll_f"] == scores["event_trigger_f"] == 1


@pytest.mark.parametrize("settings", [PAPER, {"reader": "rnn", "attention": False, "max_width": 1}])
def test_the_papers_settings_train_and_reload(lab, settings, tmp_path):
    nlp = lab.make(**settings)
    losses = lab.train(nlp, lab.examples(nlp), 25)
    assert losses[-1] < losses[0] / 3
    nlp.to_disk(tmp_path)
    found = lab.summary(nlp(MILL))
    assert "closed" in found[0]
    assert lab.summary(spacy.load(tmp_path)(MILL)) == found


def test_features_come_from_the_doc(lab):
    nlp = lab.make(**PAPER)
    lab.train(nlp, lab.examples(nlp), 1)
    docs = [nlp.make_doc(MILL) for _ in range(5)]
    docs[1][2].pos_ = "VERB"
    docs[2][2].set_morph("Tense=Past")
    docs[3].spans["event_types"] = [docs[3].char_span(9, 15, "End-Org")]
    docs[4].cats = {"news": 0.9, "forum": 0.1}
    plain, *others = (r.vectors[2] for r in nlp.get_pipe(NAME).predict(docs, decoded=False))
    assert not any(torch.allclose(plain, other) for other in others)


@pytest.mark.parametrize(
    "setting",
    [{"reader": "gru"}, {"features": ["mood"]}, {"keep_ratio": 0.0}, {"negative_ratio": 0.0}],
)
def test_a_bad_setting_is_named(lab, setting):
    with pytest.raises(RknnError, match=next(iter(setting))):
        lab.make(**setting)


def test_a_corpus_that_lost_its_gold_is_refused(lab):
    nlp = lab.make()
    stripped = DocBin(docs=[lab.gold(nlp, lab.stories[0])]).get_docs(nlp.vocab)
    examples = lab.examples(nlp, list(stripped))
    with pytest.raises(RknnError, match="store_user_data"):
        nlp.initialize(lambda: examples)


def test_a_corpus_without_pronoun_links_yields_none(lab):
    nlp = lab.make()
    examples = lab.examples(nlp)
    for eg in examples:
        eg.reference._.event_pronouns = None
    lab.train(nlp, examples, 40)
    nlp.get_pipe(NAME).tune(examples)
    assert lab.summary(nlp(MILL))[1:] == ([["closed", "This", "closure"]], [])


@pytest.mark.parametrize("text", ["", " \n", "It", "🙂 é this", "x" * 5000, "it " * 600])
def test_odd_texts_leave_their_neighbours_alone(lab, trained, text):
    odd, usual = trained.pipe([text, MILL])
    assert lab.summary(usual) == lab.summary(trained(MILL))
    for link in odd._.event_pronouns:
        assert link.antecedent.text.lower() not in ("it", "this", "that")
        assert link.clause.start <= link.antecedent.start < link.clause.end <= link.pronoun.start


def test_a_second_run_applies_a_new_threshold(lab, trained):
    copy = pickle.loads(pickle.dumps(trained))
    doc = copy(MILL)
    assert len(doc._.event_pronouns) == 1
    copy.get_pipe(NAME).threshold = 1.0
    assert lab.summary(copy(doc))[1:] == ([["closed", "closure"]], [])


def test_a_long_text_is_read_to_its_end_in_linear_work(lab, trained, monkeypatch):
    blocks, score = [], PairScorer._score
    monkeypatch.setattr(PairScorer, "_score", lambda *a: blocks.append(a[-1].numel()) or score(*a))
    work = []
    for copies in (40, 400):
        blocks.clear()
        doc = trained(" ".join([lab.gold(trained, lab.stories[2]).text] * copies + [MILL]))
        work.append((sum(blocks), max(blocks)))
        assert doc._.event_pronouns[-1].antecedent.text == "closed"
    assert work[1][0] < 11 * work[0][0]
    assert work[1][1] == work[0][1]


def test_a_student_learns_from_a_teachers_probabilities_alone(lab, trained):
    teacher, student = trained.get_pipe(NAME), lab.make()
    docs = [trained.make_doc(eg.text) for eg in lab.examples(trained)]
    for doc, reading in zip(docs, teacher.predict(docs, decoded=False)):
        with teacher.head.inference() as network:
            doc.user_data[soft.KEY] = soft.label_softly(teacher.read(doc), [(network, reading)] * 2)
    saved = DocBin(store_user_data=True, docs=docs).to_bytes()
    loaded = list(DocBin().from_bytes(saved).get_docs(student.vocab))
    lab.train(student, lab.examples(student, loaded), 70)
    for doc in docs:
        assert lab.summary(student(doc.text)) == lab.summary(trained(doc.text))


def test_losses_are_full_precision_under_autocast(lab):
    nlp = lab.make(**PAPER | {"negative_ratio": None})
    examples = lab.examples(nlp)
    nlp.initialize(lambda: examples)
    pipe = nlp.get_pipe(NAME)
    targets = pipe.collate([pipe.make_targets(pipe.read(eg.x), eg.y) for eg in examples])
    inputs = torch.randn(sum(targets.text.lengths), 32), pipe.head.tensors(targets)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        losses = pipe.head.network(*inputs)
    losses.sum().backward()
    assert losses.dtype == torch.float32
    assert torch.allclose(losses, pipe.head.network(*inputs), rtol=0.05)
