"""Annotations as a Doc is saved, retokenised, cut and joined."""

import gc
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_rknn import Relation, RknnError
from spacy_rknn.annotations import store


def through_docbin(doc):
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(Vocab()))


ROUND_TRIPS = [
    Doc.copy,
    through_docbin,
    lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    lambda doc: pickle.loads(pickle.dumps(doc)),
]


@pytest.mark.parametrize("trip", ROUND_TRIPS, ids=["copy", "docbin", "bytes", "pickle"])
def test_a_round_trip_keeps_everything(doc, shown, trip):
    restored = trip(doc)
    assert shown(restored) == shown(doc)
    assert [span.text for span in restored.spans["event_clusters_1"]] == ["shut down", "This"]
    assert all(layer.read(restored) == layer.read(doc) for layer in store.stored_layers(doc))
    restored._.relations = []
    assert len(doc._.relations) == 2


def test_a_new_process_reads_the_same_once_it_registers(doc, tmp_path):
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "docs.spacy")
    script = """
import sys, spacy_rknn
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
assert not Doc.has_extension("relations")
[doc] = DocBin().from_disk(sys.argv[1]).get_docs(Vocab())
spacy_rknn.register()
print(ascii([doc._.relations, doc._.event_pronouns]))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "docs.spacy"])
    assert printed.decode().strip() == ascii([doc._.relations, doc._.event_pronouns])


def test_a_default_docbin_leaves_the_doc_unannotated(doc):
    [restored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    assert restored._.annotation_coverage == {}


def test_merging_tokens_changes_no_result(doc, shown):
    before = shown(doc)
    with doc.retokenize() as retokenizer:
        for start in (0, 4, 7, 12):
            retokenizer.merge(doc[start : start + 2])
    assert shown(doc) == before


def test_splitting_a_token_changes_no_result(doc, shown):
    before = shown(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[3], ["found", "ed"], heads=[(doc[3], 0)] * 2)
    assert shown(doc) == before


def test_a_mention_merged_into_a_longer_token_shows_that_token(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:9])
    doc._.entity_clusters = doc._.entity_clusters
    doc._.relations = doc._.relations
    near = doc._.relations[1]
    assert (near.head.text, near.tail.text) == ("New Haven", "Kelp Works")
    assert near.head.mentions[0].text == "Kelp Works in New Haven"


@pytest.mark.parametrize("copy_user_data", [False, True])
def test_a_span_made_into_a_doc_has_no_annotations(doc, copy_user_data):
    assert doc[4:14].as_doc(copy_user_data=copy_user_data)._.annotation_coverage == {}


@pytest.mark.filterwarnings(r"ignore:\[W101")
def test_joined_docs_have_no_annotations(doc, blank):
    assert Doc.from_docs([blank, doc, doc])._.annotation_coverage == {}


def test_results_outlive_every_other_reference_to_their_doc(doc):
    copies = (doc.copy() for _ in range(3))
    results = [(copy._.relations[0], copy._.event_pronouns[0]) for copy in copies]
    gc.collect()
    texts = {(relation.tail.mentions[0].text, link.clause.text) for relation, link in results}
    assert texts == {("Kelp Works", "The firm shut down")}


def test_a_newer_format_is_refused_by_name(doc):
    for stored in doc.user_data.values():
        stored["version"] = store.FORMAT_VERSION + 1
    restored = through_docbin(doc)
    for name in ("relations", "entity_clusters", "event_pronouns", "annotation_coverage"):
        with pytest.raises(RknnError, match="Upgrade spacy-rknn"):
            restored._.get(name)


def test_annotations_copied_to_a_shorter_text_are_refused(doc, nlp):
    other = nlp("Short.")
    other.user_data = doc.user_data
    with pytest.raises(RknnError, match="another text"):
        other._.get("relations")


@st.composite
def annotated_docs(draw):
    text = st.text('aé🙂<"\\.-', min_size=1, max_size=4)
    words = draw(st.lists(text, min_size=1, max_size=8))
    doc = Doc(Vocab(), words, [draw(st.booleans()) for _ in words])
    bounds = st.lists(st.integers(0, len(doc)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = st.builds(lambda at, label: Span(doc, *at, label), bounds, text)
    clusters = draw(st.lists(st.lists(spans, min_size=1, max_size=3), min_size=1, max_size=4))
    doc._.entity_clusters = clusters
    assert [entity.mentions for entity in doc._.entity_clusters] == clusters
    entities, evidence = st.sampled_from(doc._.entity_clusters), st.lists(spans, max_size=2)
    relations = st.builds(
        Relation, entities, entities, text, st.booleans(), st.floats(0, 1), evidence
    )
    doc._.relations = draw(st.lists(relations, max_size=4))
    doc._.event_mentions = draw(st.lists(spans, max_size=3))
    return doc


@given(annotated_docs(), st.sampled_from(ROUND_TRIPS))
def test_any_annotation_survives_a_round_trip_and_being_assigned_again(shown, doc, trip):
    restored = trip(doc)
    restored._.entity_clusters = restored._.entity_clusters
    restored._.relations = restored._.relations
    assert shown(restored) == shown(doc)
