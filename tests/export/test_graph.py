from itertools import permutations

import pytest

from spacy_rknn import RknnError, from_json, to_json, to_networkx
from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Fact, Graph, Mention, make_entity
from spacy_rknn.export.graph import build_graph
from tests.export.samples import annotated, corpus, nlp, story


def alone(*entities):
    """A document for each entity."""
    return [annotated(entity[0], [entity]) for entity in entities]


def test_an_edge_keeps_its_scores_documents_and_evidence():
    graph = to_networkx(from_json(record, nlp) for record in corpus())
    assert list(graph) == ["Ada Quill", "Leeds", "Bo Tran"]
    assert list(graph["Ada Quill"]["Leeds"]) == ["place of birth", "residence"]
    edge = graph.edges["Ada Quill", "Leeds", "place of birth"]
    assert (edge["score"], edge["documents"]) == (0.875, ["a;1", "2"])
    assert edge["scores"] == [0.123456789, 0.875]
    assert edge["evidence"][1:] == [
        {"document": "2", "start": 0, "end": 38, "text": "Leeds is the birthplace of Ada Quill."}
    ]
    assert graph.nodes["Leeds"]["kb_id"] == "Q39121"


def test_one_doc():
    graph = to_networkx(story())
    node = graph.nodes["Ada Quill"]
    assert (node["type"], node["aliases"], node["mentions"]) == ("PER", ["Quill"], 2)
    assert graph.has_edge("Orbix", "Ada Quill") and not graph.has_edge("Ada Quill", "Orbix")


@pytest.mark.parametrize(
    "one, other",
    [
        (("NYC", "LOC", "Q60"), ("New York", "GPE", "Q60")),
        (("Curie", "PER", "Q7186"), ("Curie", "PER", "Q7186")),
        (("Ada Quill", "PER"), ("ADA\nQUILL", "PER")),
        (("Ada King", "PER"), ("Ada King", "PER")),
        (("J. K. Quill", "PER"), ("J.K. Quill", "PER")),
        (("Zoe\u0308 O’Hara", "PER"), ("Zoë O'Hara", "PER")),
        (("the U.S.", "LOC"), ("US", "LOC")),
        (("Orbix, Inc.", "ORG"), ("Orbix Inc", "ORG")),
        (("Rolls - Royce", "ORG"), ("Rolls-Royce", "ORG")),
        (("May 4, 1990", "TIME"), ("May 4 , 1990", "TIME")),
        (("Leeds", "LOC"), ("Leeds", "LOC", "Q39121")),
    ],
)
def test_merged(one, other):
    (node,) = dict(to_networkx(alone(one, other)).nodes).values()
    assert node["documents"] == ["#1", "#2"]


@pytest.mark.parametrize(
    "one, other",
    [
        (("Paris", "LOC", "Q90"), ("Paris", "LOC", "Q830149")),
        (("Jordan", "LOC"), ("Jordan", "ORG")),
        (("Curie", "PER"), ("Marie Curie", "PER")),
        (("Curie", "PER"), ("Curie", "PER", "Q7186")),
        (("C", "MISC"), ("C++", "MISC")),
        (("1.5", "NUM"), ("15", "NUM")),
        *(
            ((name, "PER"),) * 2
            for name in ["Curie", "Dr. Curie", "M. Curie", "van Dam", "Smith - Lee", "Lee, Jr."]
        ),
        (("Curie", "PERSON"),) * 2,
        (("Curie", ""),) * 2,
        (("last May", "DATE"),) * 2,
    ],
)
def test_apart(one, other):
    assert len(to_networkx(alone(one, other))) == 2


def test_a_name_with_two_ids_joins_neither_in_any_order():
    docs = alone(("Paris", "LOC", "Q90"), ("Paris", "LOC"), ("Paris", "LOC", "Q830149"))
    found = {frozenset(build_graph(map(to_json, order)).nodes) for order in permutations(docs)}
    assert [len(ids) for ids in found] == [3]


def test_namesakes_in_one_document_stay_apart():
    doc = nlp("Jo Lee named her son Jo Lee")
    entities = tuple(make_entity(doc.text, [Mention(a, a + 6, "PER")]) for a in (0, 21))
    store.RELATIONS.write(doc, Graph(entities, (Fact(0, 1, "child"),)))
    assert list(to_networkx(doc).edges) == [("Jo Lee", "Jo Lee (2)", "child")]


def test_numbered_keys_never_take_another_nodes_name():
    graph = to_networkx(alone(("Lee", "PER"), ("Lee", "PER"), ("Lee (2)", "ORG")))
    assert list(graph) == ["Lee", "Lee (3)", "Lee (2)"]


def test_documents_with_one_id_do_not_share_bare_surnames():
    docs = [annotated(text, [("Lee", "PER")], id="same") for text in ("Lee ran", "Lee sat")]
    assert len(to_networkx(docs)) == 2


def test_undirected_relations_merge_either_way_round():
    entities = [("Orbix", "ORG"), ("Velt", "ORG")]
    facts = [(0, "near", 1, 1, False), (1, "near", 0, 1, False), (0, "near", 1), (1, "near", 0)]
    graph = to_networkx(annotated("Orbix Velt", entities, [fact]) for fact in facts)
    edges = sorted((data["directed"], data["documents"]) for *_, data in graph.edges(data=True))
    assert edges == [(False, ["#1", "#2"]), (True, ["#3"]), (True, ["#4"])]


def test_wrong_arguments_are_named():
    assert len(to_networkx([])) == 0
    with pytest.raises(RknnError, match="no document was annotated"):
        to_networkx(nlp("Hello"))
    with pytest.raises(RknnError, match="takes a Doc or several"):
        to_networkx("Hello")
