import warnings

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_rknn import Coverage, RknnError, from_json, merge_docs, slice_doc, to_json
from spacy_rknn.annotations import store
from spacy_rknn.annotations.words import split_words
from tests.export.samples import annotated, documents, nlp, stored, story


def facts(doc):
    return [(r.head.text, r.label, r.tail.text, *map(str, r.evidence)) for r in doc._.relations]


def mentions(doc):
    return [[m.text for m in entity.mentions] for entity in doc._.entity_clusters or ()]


def sentences(doc):
    return [doc.text[a:b] for a, b in split_words(doc).sentence_offsets()]


@pytest.mark.filterwarnings("ignore:.W10[12]")
def test_spacys_own_joins_and_cuts_leave_the_attributes_absent():
    doc = story()
    assert stored(doc[7:].as_doc(copy_user_data=True)) == {}
    assert stored(Doc.from_docs([doc, doc])) == {}


def test_a_slice_keeps_what_lies_within_it():
    doc = story()
    part = slice_doc(doc[7:])
    assert part.text == "Quill sold Orbix. This upset Leeds."
    assert mentions(part) == [["Quill"], ["Leeds"], ["Orbix"]]
    assert facts(part) == [("Orbix", "owned by", "Ada Quill", "Quill sold Orbix.")]
    assert part._.event_pronouns[0].clause.text == "Quill sold Orbix"
    assert [span.text for span in part.spans["event_clusters_1"]] == ["sold", "This"]
    assert store.RELATIONS.is_predicted(part)
    assert stored(slice_doc(doc, 7)) == stored(part)
    assert stored(doc) == stored(story())


def test_what_a_cut_removes_is_not_taken_for_a_no():
    assert slice_doc(story(), 0, 7)._.annotation_coverage["relations"].complete
    assert not slice_doc(story(), 7)._.annotation_coverage["relations"].complete
    last = slice_doc(story(), 11)
    assert (last._.event_pronouns, last._.event_clusters, dict(last.spans)) == ([], [], {})
    assert [span.text for span in last._.event_mentions] == ["This"]
    assert not last._.annotation_coverage["event_pronouns"].complete


def test_a_cut_mention_is_dropped_and_cut_evidence_is_clipped():
    assert mentions(slice_doc(story(), 1, 7)) == [["Leeds"]]
    assert facts(slice_doc(story(), 0, 6))[0][-1] == "Ada Quill was born in Leeds"
    assert slice_doc(story(), 3, 3)._.relations == []


def test_merging_keeps_everything_without_a_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        doc = merge_docs([story(), nlp(""), story()])
    assert facts(doc) == facts(story()) * 2
    assert [len(found) for found in mentions(doc)] == [2, 4, 1, 2, 1]
    assert [r.tail.i for r in doc._.relations] == [1, 0, 1, 3]
    assert [link.pronoun.start for link in doc._.event_pronouns] == [11, 26]
    assert {key: [span.start for span in group] for key, group in doc.spans.items()} == {
        "event_clusters_1": [8, 11],
        "event_clusters_2": [23, 26],
    }
    assert set(doc._.annotation_coverage.values()) == {Coverage()}


def test_one_fact_between_linked_entities_gathers_its_evidence():
    docs = [
        annotated(text, [("Orbix", "ORG", "o"), ("Velt", "ORG", "v")], [(0, "owns", 1, score)])
        for text, score in [("Orbix owns Velt.", 0.5), ("Velt is part of Orbix.", 0.75)]
    ]
    merged = merge_docs(docs)
    assert facts(merged) == [("Orbix", "owns", "Velt", docs[0].text, docs[1].text)]
    assert merged._.relations[0].score == 0.75


def test_unannotated_text_stays_unannotated():
    only_entities = annotated("Velt", [("Velt", "ORG")])
    only_entities._.relations = None
    doc = merge_docs([only_entities, story()])
    assert doc._.annotation_coverage["relations"].regions == ((5, len(doc.text)),)
    assert doc._.annotation_coverage["entity_clusters"].regions is None
    assert doc._.relations[0].head == doc._.entity_clusters[1]
    assert store.ENTITIES.is_predicted(doc)
    assert stored(merge_docs([nlp("a"), nlp("b")])) == {}


def test_relations_under_another_name_move_too():
    doc, layer = story(), store.graph_layer("facts")
    layer.write(doc, store.RELATIONS.read(doc))
    for result in (merge_docs([doc, doc]), slice_doc(doc, 7)):
        assert layer.read(result) == store.RELATIONS.read(result)


def test_a_doc_without_sentences_does_not_become_one_sentence():
    plain = nlp("It rained. We left.")
    marked = Doc(nlp.vocab, words=["a", "b", "c"], sent_starts=[True, False, True])
    assert sentences(merge_docs([plain, plain])) == ["It rained.", "We left."] * 2
    assert sentences(merge_docs([marked, plain])) == ["a b", "c", "It rained.", "We left."]


def test_docs_with_and_without_tensors_merge():
    doc = nlp("a b")
    doc.tensor = np.ones((2, 3), dtype="f")
    assert merge_docs([doc, doc]).tensor.shape == (4, 3)
    assert merge_docs([doc, nlp("c")]).text == "a b c"


@given(documents())
def test_the_whole_doc_keeps_its_annotations(doc):
    assert stored(slice_doc(doc[:])) == stored(doc) == stored(merge_docs([doc]))


@given(st.lists(documents(), min_size=2, max_size=3), st.booleans(), st.data())
def test_spans_name_the_same_words_after_any_join_and_cut(docs, ensure_whitespace, data):
    def words(doc):
        return sorted(sum(mentions(doc), []) + [span.text for span in doc._.event_mentions or ()])

    merged, first = merge_docs(docs, ensure_whitespace), 0
    for doc in docs:
        assert words(slice_doc(merged, first, first + len(doc))) == words(doc)
        first += len(doc)
    ends = sorted(data.draw(st.integers(0, len(merged))) for _ in range(2))
    part = slice_doc(merged, *ends)
    assert set(words(part)) <= set(words(merged))
    assert stored(from_json(to_json(part), nlp)) == stored(part)


def test_wrong_arguments_are_named():
    for docs in ([], story(), [story()[:2]]):
        with pytest.raises(RknnError, match="one or more Docs"):
            merge_docs(docs)
    with pytest.raises(RknnError, match="share one Vocab"):
        merge_docs([story(), spacy.blank("xx")("Hi")])
    with pytest.raises(RknnError, match="takes a Span or a Doc"):
        slice_doc("text")
