import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_rknn import RknnError
from spacy_rknn.annotations.records import Mention, make_entity
from spacy_rknn.formats import Report
from spacy_rknn.formats.build import build_doc
from spacy_rknn.formats.docbin import read_docs, write_docs
from spacy_rknn.formats.record import Record
from spacy_rknn.formats.tidy import tidy

from .helpers import entities, triples

nlp = spacy.blank("en")


@given(st.text("ab.-/ \n\r\t\xa0é😀", min_size=1, max_size=30), st.data())
def test_the_text_and_every_gold_span_stay_exact(text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = data.draw(st.lists(edges, max_size=5))
    record = Record("here", text, entities=[make_entity(text, [Mention(*s, "X")]) for s in spans])
    tidy(record, Report())
    doc = build_doc(record, nlp)
    assert doc.text == text
    assert entities(doc) == [[text[a:b].strip()] for a, b in spans if text[a:b].strip()]


def test_a_token_is_split_only_where_gold_ends_inside_it():
    text = "ABC1ABC2 and ABC3ABC4"
    doc = build_doc(Record("here", text, entities=[make_entity(text, [Mention(0, 4, "G")])]), nlp)
    assert [token.text for token in doc] == ["ABC1", "ABC2", "and", "ABC3ABC4"]


def test_gold_and_ids_survive_a_spacy_file(read, tmp_path):
    assert write_docs(read("docred"), tmp_path / "out" / "a.spacy") == 1
    (doc,) = read_docs(tmp_path / "out", nlp.vocab)
    assert triples(doc) == [("Norvik", "founded by", "Mira Holt")]
    assert doc.user_data["id"] == "Norvik"
    assert len(list(doc.sents)) == 2


def test_a_file_without_user_data_is_unannotated(read, tmp_path):
    DocBin(docs=read("docred")).to_disk(tmp_path / "a.spacy")
    assert next(read_docs(tmp_path / "a.spacy", nlp.vocab))._.relations is None


def test_missing_and_damaged_spacy_files(read, tmp_path):
    path = tmp_path / "a.spacy"
    with pytest.raises(RknnError, match="does not exist"):
        list(read_docs(path, nlp.vocab))
    write_docs(read("docred"), path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(RknnError, match=r"a\.spacy is damaged"):
        list(read_docs(path, nlp.vocab))
