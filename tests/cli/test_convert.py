import re

import pytest
from spacy.vocab import Vocab

from spacy_rknn.annotations import store
from spacy_rknn.formats.docbin import read_docs
from tests.formats.helpers import DOCCANO, PRODIGY, TEXT, jsonl, triples


@pytest.fixture
def convert(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(records, *args, format="doccano", output="out.spacy"):
        (tmp_path / "in.jsonl").write_text(jsonl(*records))
        return cli("convert", "in.jsonl", output, "--from", format, *args)

    return run


def load(path):
    return list(read_docs(path, Vocab()))


def ids(path):
    return [int(doc.user_data["id"]) for doc in load(path)]


def numbered(count):
    return [DOCCANO | {"id": i, "text": f"{TEXT} {i}"} for i in range(count)]


def test_the_corpus_and_the_summary(convert):
    result = convert([PRODIGY, PRODIGY | {"answer": "reject"}], format="prodigy")
    assert (result.status, result.err) == (0, "")
    assert [triples(doc) for doc in load("out.spacy")] == [[("Mira Holt", "founded", "Norvik")]]
    assert re.search(r"read +kept +skipped", result.out)
    assert re.search(r"relations +2 +1 +1\n", result.out)
    assert "Skipped documents, task rejected: 1\n    in.jsonl, line 2\n" in result.out
    assert "relations are marked complete" in result.out


def test_verbose_lists_every_place(convert):
    tasks = [PRODIGY] + [PRODIGY | {"answer": "ignore"}] * 8
    assert "and 3 more places" in convert(tasks, format="prodigy").out
    assert "in.jsonl, line 9" in convert(tasks, "--verbose", format="prodigy").out


def test_settings_reach_the_reader(convert):
    result = convert([DOCCANO], "--incomplete", "--undirected", "--lang", "de")
    (doc,) = load("out.spacy")
    assert "relations are marked incomplete" in result.out
    assert not store.RELATIONS.coverage(doc).complete
    assert not doc._.relations[0].directed


def test_the_split_is_seeded_and_independent_of_order(convert):
    def split(records, seed):
        convert(records, "--dev", "dev.spacy", "--dev-share", 0.25, "--seed", seed)
        return ids("out.spacy"), ids("dev.spacy")

    train, dev = split(numbered(20), 0)
    assert (len(dev), sorted(train + dev)) == (5, list(range(20)))
    assert split(numbered(20)[::-1], 0) == (train[::-1], dev[::-1])
    assert split(numbered(20), 1)[1] != dev


def test_copies_of_a_text_stay_on_one_side(convert):
    convert(numbered(2) * 3, "--dev", "dev.spacy")
    assert sorted([ids("out.spacy"), ids("dev.spacy")]) == [[0, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize(
    ("records", "args", "message"),
    [
        ([DOCCANO, {"text": 5.5, "label": "x"}], [], "in.jsonl, line 2, field label"),
        ([], [], "holds no document"),
        ([DOCCANO], ["--dev", "dev.spacy"], "at least two"),
        (numbered(4), ["--dev", "out.spacy"], "different files"),
        (numbered(4), ["--dev", "in.jsonl/dev.spacy"], "in.jsonl"),
        (numbered(4), ["--dev", "dev.json"], "ends in .spacy"),
        (numbered(4), ["--dev-share", "0.5"], "needs --dev"),
        (numbered(4), ["--dev", "dev.spacy", "--dev-share", "20"], "between 0 and 1"),
        ([DOCCANO], ["--texts", "."], "no option --texts"),
        ([DOCCANO], ["--lang", "zz"], "language 'zz'"),
    ],
)
def test_bad_input_leaves_the_old_corpus_and_nothing_else(
    records, args, message, convert, tmp_path
):
    (tmp_path / "out.spacy").write_bytes(b"good")
    result = convert(records, *args)
    assert result.status == 1
    assert message in result.err
    assert (tmp_path / "out.spacy").read_bytes() == b"good"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.spacy"]


def test_repeated_texts_are_named(convert):
    assert "repeated" not in convert(numbered(2)).out
    assert "in.jsonl, line 3 repeats in.jsonl, line 1" in convert(numbered(2) * 2).out


def test_an_ending_in_capitals_is_explained(convert):
    assert "lower case" in convert([DOCCANO], output="OUT.SPACY").err
