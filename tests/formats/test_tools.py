"""brat, Prodigy, Label Studio and doccano."""

import pytest

from spacy_rknn import RknnError
from spacy_rknn.formats import read_corpus

from .helpers import (
    ARROW,
    BRAT,
    DOCCANO,
    LABEL_STUDIO,
    PRODIGY,
    REGIONS,
    TEXT,
    entities,
    jsonl,
    skipped,
    tabs,
    triples,
)

FOUNDED = ("Mira Holt", "founded", "Norvik")


@pytest.mark.parametrize("format", ["brat", "prodigy", "label-studio", "doccano", "jsonl"])
def test_the_same_annotation_in_each_tool(format, read):
    (doc,) = read(format)
    assert doc.text == TEXT
    assert [entity.label for entity in doc._.entity_clusters] == ["PER", "ORG"]
    assert triples(doc) == [FOUNDED]
    assert doc._.relations[0].directed


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("brat", BRAT.replace("Arg2:T2", "Arg2:7")),
        ("doccano", DOCCANO | {"relations": [{"from_id": 1, "to_id": 7, "type": "x"}]}),
        (
            "label-studio",
            LABEL_STUDIO | {"annotations": [{"result": [*REGIONS, ARROW | {"to_id": "7"}]}]},
        ),
    ],
)
def test_a_relation_that_points_nowhere(format, content, read):
    with pytest.raises(RknnError, match=r"line \d.*no mention has the id 7"):
        read(format, content)


def test_brat_equivalence_references_and_gaps(read, report):
    more = tabs("""
T3 | PER 5 9 | Holt
T4 | ORG 18 24;28 34 | Norvik Tallow
T5 | Start 10 17 | founded
* | Equiv T1 T3
N1 | Reference T2 Firms:8,_A1 | Norvik
N2 | Reference T4 Firms:8,_A1 | Norvik
E1 | Start:T5 Agent:T1
A1 | Sure E1
#1 | AnnotatorNotes T1 | check
R2 | agent Arg2:T3 Arg1:E1
""")
    (doc,) = read("brat", BRAT + more)
    assert entities(doc) == [["Mira Holt", "Holt"], ["Norvik", "Norvik in Tallow"], ["founded"]]
    assert [entity.kb_id for entity in doc._.entity_clusters] == [None, "Firms:8,_A1", None]
    assert triples(doc)[1] == ("founded", "agent", "Mira Holt")
    assert {kind for kind, _ in report.skipped} == {"events", "attributes", "notes"}


def test_brat_symmetric_relations(read):
    config = "[relations]\nfounded Arg1:PER, Arg2:ORG\nnear\tArg1:X, Arg2:X, <REL-TYPE>:symmetric\n"
    more = "R2\tnear Arg1:T1 Arg2:T2\t\n*\tally T1 T2\n"
    (doc,) = read("brat", BRAT + more, {"annotation.conf": config})
    directed = {relation.label: relation.directed for relation in doc._.relations}
    assert directed == {"founded": True, "near": False, "ally": False}


@pytest.mark.parametrize("above", ["[relations]\n", "[relations]\r\n", "[entities]\nPER\n"])
def test_a_symmetric_brat_relation_below_a_line_of_one_word(read, above):
    config = above + "founded Arg1:PER, Arg2:ORG, <REL-TYPE>:symmetric-transitive\n"
    assert not read("brat", files={"annotation.conf": config})[0]._.relations[0].directed


def test_brat_endings_in_capitals(read):
    assert triples(read("brat", BRAT, {"B.TXT": TEXT}, name="B.ANN")[0]) == [FOUNDED]


def test_a_brat_text_saved_again_with_crlf(read):
    text = TEXT.replace(" founded ", "\r\nfounded\r\n")
    assert triples(read("brat", files={"a.txt": text})[0]) == [FOUNDED]


def test_a_brat_text_without_annotations_is_counted(tmp_path, report):
    for name, content in {"a.ann": BRAT, "a.txt": TEXT, "b.txt": TEXT, "README.txt": ""}.items():
        (tmp_path / name).write_text(content)
    assert len(list(read_corpus(tmp_path, "brat", report=report))) == 1
    assert list(report.skipped.values()) == [[str(tmp_path / "b.txt")]]


def test_brat_without_its_text(read):
    with pytest.raises(RknnError, match=r"needs both b\.ann and b\.txt"):
        read("brat", BRAT, name="b.ann")


def test_prodigy_refusals_are_reported_by_line_and_the_counts_add_up(read, report):
    tasks = [PRODIGY | {"answer": answer} for answer in ("reject", "accept", "ignore")]
    assert len(read("prodigy", jsonl(*tasks))) == 1
    assert report.skipped["documents", "task rejected"][0].endswith("a.jsonl, line 1")
    assert report.skipped["documents", "task ignored"][0].endswith("a.jsonl, line 3")
    assert report.totals()["mentions"] == (6, 2, 4)
    assert report.totals()["relations"] == (3, 1, 2)


@pytest.mark.parametrize(
    "relation",
    [
        {"head": 0, "child": 1},
        {"head": 0, "child": 1, "child_span": {"start": 5, "end": 9, "label": None}},
    ],
)
def test_a_prodigy_relation_to_a_token_with_no_label(relation, read):
    task = {
        "text": "Mira left",
        "tokens": [{"text": "Mira", "start": 0, "end": 4}, {"text": "left", "start": 5, "end": 9}],
        "spans": [{"start": 0, "end": 4, "token_start": 0, "token_end": 0, "label": "PER"}],
        "relations": [relation | {"label": "did"}],
    }
    (doc,) = read("prodigy", task)
    assert triples(doc) == [("Mira", "did", "left")]
    assert [entity.label for entity in doc._.entity_clusters] == ["PER", "ENTITY"]


def test_prodigy_spans_with_one_kb_id_are_one_entity(read):
    spans = [span | {"kb_id": "Norvik,_Inc."} for span in PRODIGY["spans"]]
    (doc,) = read("prodigy", {"text": TEXT, "spans": spans})
    assert [(e.kb_id, len(e.mentions)) for e in doc._.entity_clusters] == [("Norvik,_Inc.", 2)]


def test_prodigy_tokens_vouch_for_a_span(read):
    task = {
        "text": "Mira left",
        "tokens": [{"text": "Mira", "start": 0, "end": 4}],
        "spans": [{"start": 5, "end": 9, "token_start": 0, "token_end": 0, "label": "PER"}],
    }
    with pytest.raises(RknnError, match="hold 'left', not 'Mira'"):
        read("prodigy", task)


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("prodigy", {"text": TEXT, "spans": PRODIGY["spans"]}),
        ("doccano", {"data": TEXT, "label": [[0, 9, "PER"], [18, 24, "ORG"]]}),
    ],
)
def test_spans_alone_leave_relations_unannotated(format, content, read):
    (doc,) = read(format, content)
    assert entities(doc) == [["Mira Holt"], ["Norvik"]]
    assert doc._.relations is None


def task(*annotations):
    """Each annotation is its results beyond the two spans, and its other fields."""
    made = [{"result": [*REGIONS, *results], **fields} for results, fields in annotations]
    return LABEL_STUDIO | {"annotations": made}


@pytest.mark.parametrize(
    ("direction", "head", "directed"),
    [("right", "Mira Holt", True), ("left", "Norvik", True), ("bi", "Mira Holt", False)],
)
def test_label_studio_arrows(direction, head, directed, read):
    arrow = ARROW | {"direction": direction, "labels": ["a", "b"]}
    (doc,) = read("label-studio", [task(([arrow], {}))])
    found = [(r.head.text, r.label, r.directed) for r in doc._.relations]
    assert found == [(head, "a", directed), (head, "b", directed)]


def test_a_label_studio_arrow_with_no_label(read, report):
    (doc,) = read("label-studio", [task(([ARROW | {"labels": []}], {}))])
    assert triples(doc) == [("Mira Holt", "RELATED", "Norvik")]
    assert len(report.notes["relations labelled RELATED"]) == 1


def test_label_studio_takes_the_ground_truth_or_the_latest(read, report):
    def annotation(label, day, **fields):
        return [ARROW | {"labels": [label]}], {"updated_at": f"2024-05-0{day}", **fields}

    cancelled = annotation("cancelled", 9, was_cancelled=True)
    tasks = [
        task(annotation("new", 2), annotation("old", 1), cancelled),
        task(annotation("true", 1, ground_truth=True), annotation("new", 2)),
        task(cancelled),
        task(),
    ]
    assert [doc._.relations[0].label for doc in read("label-studio", tasks)] == ["new", "true"]
    assert report.totals()["documents"] == (4, 2, 2)
    assert report.totals()["relations"] == (6, 2, 4)


def test_label_studio_results_that_are_not_spans(read, report):
    results = [
        {"id": "PER", "type": "choices", "value": {"choices": ["sure"]}},
        {"id": "box", "type": "rectanglelabels", "value": {"x": 1}},
        ARROW,
        ARROW | {"to_id": "box"},
    ]
    assert triples(read("label-studio", [task((results, {}))])[0]) == [FOUNDED]
    assert skipped(report)["relations", "an end is not a text span"] == 1


def test_the_minimal_label_studio_export_is_refused(read):
    with pytest.raises(RknnError, match=r"minimal export .* leaves out the relations"):
        read("label-studio", [{"text": TEXT, "id": 1, "label": [], "annotation_id": 2}])


def test_label_studio_text_fields_and_cloud_files(read):
    stored = {"task": {"id": 4, "data": {"body": TEXT}}, "result": [*REGIONS, ARROW]}
    assert triples(read("label-studio", stored)[0]) == [FOUNDED]
    two = [LABEL_STUDIO | {"data": {"title": "Norvik", "body": TEXT}}]
    with pytest.raises(RknnError, match=r"--text-field .*title, body"):
        read("label-studio", two)
    assert triples(read("label-studio", two, text_field="body")[0]) == [FOUNDED]
    capitals = [LABEL_STUDIO | {"data": {"TITLE": "Norvik", "TEXT": TEXT}}]
    assert triples(read("label-studio", capitals)[0]) == [FOUNDED]


def test_two_doccano_spans_with_one_id(read):
    spans = [span | {"id": 1} for span in DOCCANO["entities"]]
    with pytest.raises(RknnError, match="more than one mention has the id 1"):
        read("doccano", DOCCANO | {"entities": spans})
