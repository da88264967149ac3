import pickle

import pytest
from spacy.tokens import Doc
from spacy.tokens.underscore import Underscore

import spacy_rknn
from spacy_rknn import RknnError


@pytest.fixture(autouse=True)
def own_extensions(monkeypatch):
    monkeypatch.setattr(Underscore, "doc_extensions", dict(Underscore.doc_extensions))


def test_a_second_name_holds_its_own_relations(doc):
    for _ in range(2):
        spacy_rknn.register("facts")
    assert doc._.facts is None
    doc._.facts = doc._.relations[:1]
    doc._.entity_clusters = doc._.entity_clusters[::-1]
    assert [(r.head.i, r.label) for r in doc._.facts] == [(2, "founded")]
    assert len(doc._.relations) == 2


def test_a_clash_is_named_and_the_other_library_keeps_its_attribute(blank):
    Doc.set_extension("relations", default="theirs", force=True)
    with pytest.raises(RknnError, match=r'Doc._.relations.*"extension": "facts"'):
        spacy_rknn.register()
    spacy_rknn.register("facts")
    blank._.facts = []
    assert (blank._.relations, blank._.facts) == ("theirs", [])


@pytest.mark.parametrize("name", ["", "my facts", "entity_clusters", "annotation_coverage", "get"])
def test_an_unusable_name_is_refused(name):
    with pytest.raises(RknnError, match="cannot name the relations"):
        spacy_rknn.register(name)


def test_the_attributes_can_be_sent_to_a_worker_process(doc, shown):
    before, ours = shown(doc), {name: Doc.get_extension(name) for name in shown(doc)}
    Underscore.doc_extensions = pickle.loads(pickle.dumps(ours))
    spacy_rknn.register()
    assert shown(doc) == before
