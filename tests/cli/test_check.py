import json

import pytest
import spacy

from spacy_rknn.annotations.records import EventMention, Fact, Mention, PronounLink, make_entity
from spacy_rknn.formats.build import build_doc
from spacy_rknn.formats.docbin import write_docs
from spacy_rknn.formats.record import Record

NLP = spacy.blank("en")


def at(text, word):
    return text.index(word), text.index(word) + len(word)


def record(text, names=("Ada", "Tarn"), label="born in"):
    entities = [make_entity(text, [Mention(*at(text, name), "X")]) for name in names]
    return Record("", text, entities=entities, facts=[Fact(0, 1, label)])


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*args, **corpora):
        for name, records in corpora.items():
            write_docs((build_doc(r, NLP) for r in records), f"{name}.spacy")
        return cli("check", *(f"{name}.spacy" for name in corpora), "-o", "out.json", *args)

    return run


def report(tmp_path, name):
    return json.loads((tmp_path / "out.json").read_text())[f"{name}.spacy"]


def cases(found, words):
    (listed,) = [cases for problem, cases in found["warnings"].items() if words in problem]
    return listed


def test_a_clean_corpus(check, tmp_path):
    within = [record(f"Ada left Tarn in {year}.") for year in range(9)]
    result = check("--strict", train=[*within, *(record(f"Ada is {n}. Tarn too.") for n in "123")])
    assert result.status == 0 and "No warnings" in result.out and "25.0%" in result.out
    assert report(tmp_path, "train")["relation_labels"] == {"born in": 12}


def test_gold_that_cannot_be_learned(check, tmp_path):
    train = [
        record("Ada left Tarnwick."),
        record("Ada left. " + "Time went by. " * 200 + "Tarn wept."),
        record("Ada of Tarn Hall", ("Ada", "Tarn", "Tarn Hall")),
        Record("", "Nobody read this."),
    ]
    assert check(train=train).status == 0
    found = report(tmp_path, "train")
    assert cases(found, "Misaligned") == ["document 1: 'Tarn' at 9 in 'Tarnwick'"]
    assert cases(found, "never scored") == ["document 2: Ada - born in - Tarn"]
    assert cases(found, "overlap") == ["document 3: 'Tarn' at 7"]
    assert cases(found, "no annotation") == ["document 4"]
    assert cases(found, "Rare relation") == ["born in: 3"]


def test_splits_are_compared(check, tmp_path):
    dev = [record("Ada knew Tarn.", label="knows"), record("Ada  left\nTarn .")]
    assert check("--strict", train=[record("Ada left Tarn.")], dev=dev).status == 1
    found = report(tmp_path, "dev")
    assert cases(found, "also in train.spacy") == ["document 2 is its document 1"]
    assert cases(found, "never predicted") == ["knows: 1"]


def test_events_that_cannot_be_found(check, tmp_path):
    text = "Ben fell, which hurt. He let the cat out. " + "Days passed. " * 50 + "It was sad."
    fell = at(text, "fell")
    links = [PronounLink(at(text, word), fell, fell) for word in ("which", "It")]
    triggers = [EventMention(*fell), EventMention(*at(text, "let the cat out"))]
    check(train=[Record("", text, event_mentions=triggers, event_pronouns=links)])
    found = report(tmp_path, "train")
    assert "'let the cat out'" in cases(found, "over 3 words")[0]
    assert "'which'" in cases(found, "not it, this, that")[0]
    assert "'It'" in cases(found, "no antecedent")[0]


def test_a_corpus_without_gold_is_refused(check):
    result = check(train=[Record("", "Nobody read this.")])
    assert result.status == 1 and "store_user_data" in result.err
