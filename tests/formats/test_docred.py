import json

import pytest

from spacy_rknn import RknnError
from spacy_rknn.annotations import store
from spacy_rknn.formats import read_corpus

from .helpers import DOCRED, entities, skipped, triples


def test_words_sentences_entities_and_evidence(read):
    (doc,) = read("docred")
    assert [s.text for s in doc.sents] == ["Mira Holt founded Norvik .", "Holt ( 45 ) left ."]
    assert entities(doc) == [["Norvik"], ["Holt", "Mira Holt"]]
    assert triples(doc) == [("Norvik", "founded by", "Mira Holt")]
    assert [s.text for s in doc._.relations[0].evidence] == ["Mira Holt founded Norvik ."]


def test_words_with_odd_white_space(read):
    sents = [["\xa0", "0.\xa0A", "", "Norvik\n", " "], [], ["Mira Holt", "\n"]]
    (doc,) = read("docred", [DOCRED | {"sents": sents, "labels": [], "vertexSet": [
        DOCRED["vertexSet"][0], [{"sent_id": 2, "pos": [0, 2], "type": "PER"}]
    ]}])  # fmt: skip
    assert doc.text == " ".join(word for sentence in sents for word in sentence)
    assert entities(doc) == [["Norvik"], ["Mira Holt"]]
    assert list(doc.sents)[1][0].text == "Mira Holt"


def test_repeats_are_dropped_and_their_evidence_pooled(read, report):
    first, second = DOCRED["vertexSet"]
    labels = [*DOCRED["labels"], {"h": 0, "t": 1, "r": "P112", "evidence": [1]}]
    (doc,) = read("docred", [DOCRED | {"vertexSet": [first * 2, second], "labels": labels}])
    assert entities(doc)[0] == ["Norvik"]
    assert [len(relation.evidence) for relation in doc._.relations] == [2]
    assert skipped(report) == {("mentions", "repeated"): 1, ("relations", "repeated"): 1}


def test_an_entity_without_mentions_does_not_shift_the_others(read, report):
    labels = [{"h": 1, "t": 2, "r": "P112"}, {"h": 0, "t": 2, "r": "P112"}]
    (doc,) = read("docred", [DOCRED | {"vertexSet": [[], *DOCRED["vertexSet"]], "labels": labels}])
    assert triples(doc) == [("Norvik", "founded by", "Mira Holt")]
    assert report.totals()["relations"] == (2, 1, 1)


def test_a_test_file_is_unannotated_not_empty(read):
    unlabelled = {key: value for key, value in DOCRED.items() if key != "labels"}
    docs = read("docred", [unlabelled, DOCRED | {"labels": []}])
    assert [doc._.relations for doc in docs] == [None, []]


def test_a_table_beside_the_file_renames_and_unknown_codes_stay(read, tmp_path):
    labels = [{"h": 0, "t": 1, "r": code} for code in ("P112", "P127", "P0")]
    read("docred", [DOCRED | {"labels": labels}], {"rel_info.json": '{"P112": "founder"}'})
    (doc,) = read_corpus(tmp_path, "docred")
    assert [relation.label for relation in doc._.relations] == ["founder", "owned by", "P0"]


@pytest.mark.parametrize(
    ("name", "incomplete", "complete"),
    [("dev", None, True), ("train_distant", None, False), ("train_annotated", False, True)],
)
def test_docreds_own_training_files_are_incomplete(name, incomplete, complete, tmp_path):
    (tmp_path / f"{name}.json").write_text(json.dumps([DOCRED]))
    (doc,) = read_corpus(tmp_path, "docred", incomplete=incomplete)
    assert store.RELATIONS.coverage(doc).complete is complete


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"labels": [{"h": 0, "t": 2, "r": "P1"}]}, r"labels\[0\]\.t"),
        ({"labels": [{"h": -1, "t": 0, "r": "P1"}]}, r"labels\[0\]\.h"),
        ({"labels": [{"h": 0, "t": 1, "r": "P1", "evidence": [2]}]}, r"labels\[0\]\.evidence"),
        ({"vertexSet": [[{"sent_id": 0, "pos": [4, 6], "type": "X"}]]}, r"vertexSet\[0\]\[0\].pos"),
        ({"sents": "Mira left."}, "sents"),
    ],
)
def test_bad_records_are_named(change, field, read):
    with pytest.raises(RknnError, match=rf"a\.json, record 2, field {field}"):
        read("docred", [DOCRED, DOCRED | change])
