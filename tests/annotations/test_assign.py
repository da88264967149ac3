from dataclasses import replace

import numpy as np
import pytest
from spacy.tokens import Span

from spacy_rknn import Coverage, EventPronoun, Relation, RknnError
from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Fact, Graph, Mention, make_entity

ATTRIBUTES = ["entity_clusters", "relations", "event_mentions", "event_clusters", "event_pronouns"]


def triples(doc):
    return [(r.head.text, r.label, r.tail.text) for r in doc._.relations]


def ends(doc):
    return [(r.head.i, r.tail.i) for r in doc._.relations]


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_none_is_unannotated_and_an_empty_list_is_none_found(blank, name):
    assert blank._.get(name) is None
    blank._.set(name, [])
    assert blank._.get(name) == []
    assert blank._.annotation_coverage == {name: Coverage()}
    blank._.set(name, None)
    assert (blank._.get(name), blank.user_data) == (None, {})


def test_what_was_assigned_is_read_back(doc):
    zoe, kelp, town = doc._.entity_clusters
    assert (zoe.i, zoe.text, zoe.label, zoe.kb_id) == (0, "Zoë Voss", "PER", "Q1")
    assert [span.text for span in zoe.mentions] == ["Zoë Voss", "Voss"]
    assert doc._.relations == [
        Relation(zoe, kelp, "founded", evidence=[doc[0:10]]),
        Relation(town, kelp, "near", directed=False, score=0.25),
    ]
    assert len({*doc._.relations, *doc._.relations}) == 2
    assert [span.text for span in doc._.event_mentions] == ["founded", "shut down", "This"]
    assert doc._.event_clusters == [doc._.event_mentions[1:]]
    assert doc._.event_pronouns == [EventPronoun(doc[15:16], doc[12:14], doc[10:14], 0.5)]


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_assigning_an_attribute_to_itself_changes_nothing(doc, name):
    before = dict(doc.user_data)
    doc._.set(name, iter(doc._.get(name)))
    assert doc.user_data == before


@pytest.mark.parametrize("kb_id, expected", [("NIL", None), ("-1", None), ("D001|D2", "D001|D2")])
def test_ids_that_mean_unlinked_are_dropped(blank, kb_id, expected):
    blank._.entity_clusters = [[Span(blank, 0, 2, "PER", kb_id=kb_id)]]
    assert blank._.entity_clusters[0].kb_id == expected


def test_relations_follow_their_entities_to_new_places(doc):
    before = triples(doc)
    zoe, kelp, town = doc._.entity_clusters
    doc._.entity_clusters = [town, [doc[10:12], *kelp.mentions], zoe]
    assert (triples(doc), ends(doc)) == (before, [(2, 1), (0, 1)])
    assert doc._.annotation_coverage["relations"].complete is False


@pytest.mark.parametrize("ids, places", [(("", ""), (0, 0)), (("Q1", "Q1"), (0, 4))])
def test_entities_that_share_a_mention_or_an_id_stay_apart(blank, ids, places):
    labelled = zip(("A", "B"), ids, places)
    blank._.entity_clusters = [[Span(blank, i, i + 2, label, kb_id=k)] for label, k, i in labelled]
    blank._.relations = [Relation(*blank._.entity_clusters, "x")]
    blank._.entity_clusters = [[blank[7:9]], *blank._.entity_clusters]
    assert ends(blank) == [(1, 2)]


def test_a_mention_inside_a_token_keeps_its_offsets_through_an_edit(nlp):
    doc = nlp("Both IL2+IL4 bind it.")
    entities = [make_entity(doc.text, [Mention(start, start + 3, "GENE")]) for start in (5, 9)]
    store.ENTITIES.write(doc, entities)
    store.RELATIONS.write(doc, Graph(entities, [Fact(0, 1, "binds")]))
    doc._.entity_clusters += [[doc[3:4]]]
    doc._.relations += [Relation(*doc._.entity_clusters[1:], "binds")]
    assert store.ENTITIES.read(doc)[:2] == tuple(entities)
    assert triples(doc) == [("IL2", "binds", "IL4"), ("IL4", "binds", "it")]


def test_an_entity_can_be_renamed_and_linked(doc):
    zoe, kelp, town = doc._.entity_clusters
    doc._.entity_clusters = [zoe, replace(kelp, text="Kelp Ltd", kb_id="Q2"), town]
    assert (doc._.relations[0].tail.text, doc._.relations[0].tail.kb_id) == ("Kelp Ltd", "Q2")


def test_dropping_an_end_is_refused_for_gold_and_clears_predictions(doc, shown):
    before = shown(doc)
    with pytest.raises(RknnError, match="doc._.relations = None"):
        doc._.entity_clusters = doc._.entity_clusters[:2]
    assert shown(doc) == before
    store.RELATIONS.write(doc, store.RELATIONS.read(doc), predicted=True)
    doc._.entity_clusters = doc._.entity_clusters[:2]
    assert doc._.relations is None


@pytest.mark.parametrize("kept", [None, slice(1, 2)])
def test_relations_can_be_filtered_after_another_component_replaced_the_entities(doc, kept):
    entities = store.ENTITIES.read(doc)
    store.ENTITIES.clear(doc)
    if kept:
        store.ENTITIES.write(doc, entities[kept], predicted=True)
    doc._.relations = [relation for relation in doc._.relations if relation.score > 0.5]
    assert triples(doc) == [("Zoë Voss", "founded", "Kelp Works")]


def test_numpy_values_are_stored_as_plain_ones(doc):
    zoe, kelp, _ = doc._.entity_clusters
    doc._.relations = [Relation(zoe, kelp, np.str_("x"), np.bool_(True), np.float32(0.5))]
    assert [type(v) for v in store.RELATIONS.read(doc).facts[0][2:5]] == [str, bool, float]


def test_clusters_are_sorted_and_mirrored_in_spans(doc):
    doc.spans["event_clusters_mine"] = [doc[0:1]]
    doc._.event_clusters = [[doc[16:17], doc[15:16]], [doc[12:14], doc[3:4], doc[3:4]]]
    assert [span.text for span in doc.spans["event_clusters_1"]] == ["founded", "shut down"]
    assert [span.text for span in doc.spans["event_clusters_2"]] == ["This", "upset"]
    doc._.event_clusters = None
    assert list(doc.spans) == ["event_clusters_mine"]


def test_coverage_changes_only_what_is_named_and_survives_edits(doc):
    doc._.annotation_coverage = {"event_mentions": Coverage(regions=[[0, 10], [20, 30]])}
    doc._.relations = doc._.relations[:1]
    coverage = doc._.annotation_coverage
    assert coverage["relations"] == Coverage(False, ((0, 43),))
    assert coverage["event_mentions"] == Coverage(True, ((0, 10), (20, 30)))
    assert coverage["event_mentions"].covers(20, 30)
    assert not coverage["event_mentions"].covers(5, 25)


def relation(doc, label="x", **fields):
    return Relation(*doc._.entity_clusters[:2], label, **fields)


@pytest.mark.parametrize(
    "name, make, phrase",
    [
        ("entity_clusters", lambda d: [d[0:2]], r"\[\[span\], ...\]"),
        ("entity_clusters", lambda d: [d[0]], "a list"),
        ("entity_clusters", lambda d: [[]], "at least one mention"),
        ("entity_clusters", lambda d: [[d[2:2]]], "non-empty"),
        ("entity_clusters", lambda d: [[d.copy()[0:2]]], "same Doc"),
        ("entity_clusters", lambda d: [[(0, 2)]], "expected Span"),
        ("relations", relation, "list"),
        ("relations", lambda d: [(0, 1, "x")], "expected Relation"),
        ("relations", lambda d: [Relation(d[0:2], d[4:6], "x")], "entity_clusters"),
        ("relations", lambda d: d.copy()._.relations, "same Doc"),
        ("relations", lambda d: [relation(d, "")], "label"),
        ("relations", lambda d: [relation(d, score=80)], "probability"),
        ("relations", lambda d: [relation(d, score=float("nan"))], "probability"),
        ("relations", lambda d: [relation(d, score=None)], "probability"),
        ("relations", lambda d: [relation(d, evidence=[0])], "expected Span"),
        ("event_mentions", lambda d: [d[3]], "not Token"),
        ("event_clusters", lambda d: [[d[3:4]]], "two or more"),
        ("event_clusters", lambda d: [d[3:4], d[15:16]], "a list"),
        ("event_clusters", lambda d: [[d[3:4], d[15:16]], [d[12:14], d[15:16]]], "one cluster"),
        ("event_pronouns", lambda d: [(d[15:16], d[3:4])], "expected EventPronoun"),
        ("event_pronouns", lambda d: d._.event_pronouns * 2, "once"),
        ("annotation_coverage", lambda d: Coverage(), "dict"),
        ("annotation_coverage", lambda d: {"relations": False}, "Coverage"),
        ("annotation_coverage", lambda d: {"facts": Coverage()}, "not annotated"),
        ("annotation_coverage", lambda d: {"relations": Coverage(regions=[(5, 999)])}, "within"),
        ("annotation_coverage", lambda d: {"relations": Coverage(regions=(0, 5))}, "within"),
        ("annotation_coverage", lambda d: {"relations": Coverage(regions=[d[0:2]])}, "within"),
        ("annotation_coverage", lambda d: {"relations": Coverage([(0, 5)])}, "regions="),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(doc, name, make, phrase):
    before = dict(doc.user_data)
    with pytest.raises(RknnError, match=phrase):
        doc._.set(name, make(doc))
    assert doc.user_data == before


def test_an_end_from_before_the_entities_were_reordered_is_never_another_entity(doc):
    zoe, kelp, town = doc._.entity_clusters
    doc._.entity_clusters = [town, kelp, zoe]
    with pytest.raises(RknnError, match="Assign the clusters first"):
        doc._.relations = [Relation(zoe, kelp, "x")]
