"""PubTator and BioC."""

import pytest

from spacy_rknn import RknnError
from spacy_rknn.formats.standoff import split_ids

from .helpers import BIOC, PUBTATOR, entities, skipped, tabs, triples


@pytest.mark.parametrize("format", ["pubtator", "bioc"])
def test_concepts_and_undirected_relations(format, read):
    (doc,) = read(format)
    assert (doc.user_data["id"], doc.text) == ("71", "Zorin eases gout. Zorin binds KLP2.")
    assert entities(doc) == [["Zorin", "Zorin"], ["gout"], ["KLP2"]]
    assert [entity.kb_id for entity in doc._.entity_clusters] == ["D01", "D02", "77"]
    assert triples(doc) == [("Zorin", "Treats", "gout")]
    assert not doc._.relations[0].directed


@pytest.mark.parametrize(
    ("field", "named", "ids"),
    [
        ("D001|D002", [], ["D001", "D002"]),
        ("6347, 1234", [], ["6347", "1234"]),
        ("6347;1234", [], ["6347", "1234"]),
        ("D001|-1", [], ["D001"]),
        ("D001|D002,D003", [], ["D001", "D002", "D003"]),
        ("D001|D002", ["D001|D002", "D001"], ["D001|D002"]),
        ("6347,1234", ["6347,1234"], ["6347,1234"]),
        ("c|INS|5382|C", [], ["c|INS|5382|C"]),
        ("c|INS|5382|C", ["5382"], ["c|INS|5382|C"]),
        ("c|DEL|12,14|", [], ["c|DEL|12,14|"]),
        ("c|INS|5|C,rs9", ["rs9"], ["c|INS|5|C", "rs9"]),
        ("p|SUB|A|1|G,p|SUB|A|2|G", [], ["p|SUB|A|1|G", "p|SUB|A|2|G"]),
        *[(field, [], []) for field in ("", "-", "-1", "NIL", "nil")],
    ],
)
def test_several_ids_in_one_field(field, named, ids):
    assert split_ids(field, named) == ids


def test_shared_nested_and_unlinked_mentions_and_a_relation_to_itself(read, report):
    content = tabs("""
9|t|KLP1/2 bind in rare gout.
9|a|
9 | 0 | 6 | KLP1/2 | Gene | 1,2
9 | 0 | 4 | KLP1 | Gene | 1
9 | 15 | 24 | rare gout | Disease | -1
9 | 20 | 24 | gout | Disease | -1
9 | 7 | 11 | bind | Process
9 | Bind | 1 | 1
9 | Bind | 1 | 2
9 | Bind | 2 | 1
9 | Causes | 1 | -1
9 | Causes | 1 | D9
""")
    (doc,) = read("pubtator", content)
    assert entities(doc) == [["KLP1/2", "KLP1"], ["KLP1/2"], ["rare gout"], ["gout"], ["bind"]]
    assert [(r.head.kb_id, r.tail.kb_id) for r in doc._.relations] == [("1", "1"), ("1", "2")]
    assert report.totals()["mentions"] == (5, 5, 0)
    assert skipped(report) == {
        ("relations", "an end's id is on no mention"): 2,
        ("relations", "repeated"): 1,
    }


@pytest.mark.parametrize("start", [5, 6])
def test_a_space_after_the_title_may_have_been_counted(start, read):
    (doc,) = read("pubtator", f"1|t|Gout \n1|a|Zorin\n1\t{start}\t{start + 5}\tZorin\tChemical")
    assert entities(doc) == [["Zorin"]]


def test_documents_need_no_blank_line_between_them(read):
    docs = read("pubtator", PUBTATOR + PUBTATOR.replace("71", "72"))
    assert [doc.user_data["id"] for doc in docs] == ["71", "72"]


@pytest.mark.parametrize("line", ["72\t0\t5\tZorin\tChemical\tD01", "71 0 5 Zorin Chemical D01"])
def test_a_bad_pubtator_line_is_named(line, read):
    with pytest.raises(RknnError, match=r"a\.pubtator, line 8"):
        read("pubtator", PUBTATOR + line)


def with_nodes(*nodes):
    inside = "".join(f'<node refid="{id}" role="{role}"/>' for id, role in nodes)
    relation = f'<relation id="r"><infon key="type">Binds</infon>{inside}</relation>'
    return BIOC.replace("</document>", f"{relation}</document>")


@pytest.mark.parametrize(
    ("roles", "expected", "directed"),
    [
        (("Arg2", "Arg1"), ("Zorin", "Binds", "KLP2"), True),
        (("subject", "object"), ("KLP2", "Binds", "Zorin"), True),
        (("Theme", "Cause"), ("Zorin", "Binds", "KLP2"), True),
        (("member", "member"), ("KLP2", "Binds", "Zorin"), False),
    ],
)
def test_bioc_nodes_take_their_direction_from_their_roles(roles, expected, directed, read):
    (doc,) = read("bioc", with_nodes(*zip("dc", roles)))
    assert (triples(doc)[1], doc._.relations[1].directed) == (expected, directed)


@pytest.mark.parametrize("ids", ["abc", "ar"])
def test_bioc_relations_that_are_not_pairs_of_mentions_are_counted(ids, read, report):
    read("bioc", with_nodes(*zip(ids, "xyz")))
    assert report.totals()["relations"] == (2, 1, 1)


def test_a_bioc_node_that_points_nowhere(read):
    with pytest.raises(RknnError, match=r"a\.xml, line 16: no mention has the id z"):
        read("bioc", with_nodes(("a", "Arg1"), ("z", "Arg2")))


def test_pubtator_3_json_with_touching_passages(read):
    def passage(offset, text, id):
        locations = [{"offset": offset, "length": len(text)}]
        mention = {"infons": {"type": "X", "identifier": id}, "text": text, "locations": locations}
        return {"offset": offset, "text": text, "annotations": [mention]}

    infons = {"type": "Treats", "role1": {"identifier": "D01"}, "role2": "Disease|D02"}
    passages = [passage(0, "Zorin", "D01"), passage(5, "gout", "D02")]
    document = {"id": 1, "passages": passages, "relations": [{"infons": infons}]}
    (doc,) = read("bioc", {"PubTator3": [document]}, name="a.json")
    assert doc.text == "Zorin gout"
    assert triples(doc) == [("Zorin", "Treats", "gout")]


def test_overlapping_passages_are_refused(read):
    with pytest.raises(RknnError, match="before the last one ends at 17"):
        read("bioc", BIOC.replace("<offset>18", "<offset>9"))
