import json

import pytest
import spacy

from spacy_rknn.annotations import store
from spacy_rknn.formats.docbin import read_docs

TEXTS = [
    "Ada Voss married Ben Oake in the town of Tarn. Oake was glad.",
    "Ada Voss, Tarn.",
    "Nothing at all happened to Ada Voss that year.",
    "The people of Tarn still talk about Ada Voss.",
]
FACTS = """head,relation,tail
Ada Voss,born in,Tarn
Ada Voss,knows,Cleo
Tarn,near,Ada Voss
Ada Voss,near,Tarn
Ben,,Tarn
"""


@pytest.fixture
def label(cli, tmp_path):
    lines = (json.dumps({"id": i, "text": text}) for i, text in enumerate(TEXTS))
    (tmp_path / "texts.jsonl").write_text("\n".join(lines))
    (tmp_path / "facts.csv").write_text(FACTS)
    return lambda *args: cli(
        "label", tmp_path, tmp_path / "out.spacy", "--facts", tmp_path / "facts.csv", *args
    )


def read(path):
    return list(read_docs(path, spacy.blank("en").vocab))


def test_the_corpus_is_filtered_and_marked_incomplete(label, tmp_path):
    result = label("--undirected", "near")
    docs = read(tmp_path / "out.spacy")
    assert [doc.user_data["id"] for doc in docs] == ["0", "3"]
    found = [(r.head.text, r.label, r.tail.text, r.directed) for r in docs[0]._.relations]
    assert found == [("Ada Voss", "born in", "Tarn", True), ("Ada Voss", "near", "Tarn", False)]
    assert not store.RELATIONS.coverage(docs[0]).complete
    assert not store.ENTITIES.coverage(docs[0]).complete
    for told in ("too few words", "too few entities", "facts.csv, line 6", "knows"):
        assert told in result.out


def test_a_split(label, tmp_path):
    label("--dev", tmp_path / "dev.spacy")
    assert len(read(tmp_path / "out.spacy")) == len(read(tmp_path / "dev.spacy")) == 1


def test_a_models_entities_are_mentions_too(label, tmp_path, tmp_path_factory):
    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("model")
    patterns = [{"label": "PERSON", "pattern": name} for name in ("Ben Oake", "Oake")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(folder)
    label("--model", folder)
    ben = read(tmp_path / "out.spacy")[0]._.entity_clusters[1]
    assert (ben.label, [m.text for m in ben.mentions]) == ("PER", ["Ben Oake", "Oake"])


@pytest.mark.parametrize(
    "args, message",
    [
        (["--min-relations", 9], "No document"),
        (["--undirected", "nearby"], "no relation 'nearby'"),
        (["--text-field", "body"], "line 1"),
    ],
)
def test_a_failure_leaves_the_old_corpus(label, tmp_path, args, message):
    (tmp_path / "out.spacy").write_text("old")
    result = label(*args)
    assert result.status == 1 and message in result.err
    assert (tmp_path / "out.spacy").read_text() == "old"


def test_documents_that_are_not_read_are_named(label, tmp_path):
    (tmp_path / "report.docx").touch()
    assert "left out 1 file ending in .docx" in label().err
