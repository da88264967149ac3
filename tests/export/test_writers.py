import csv
import json
import os
import subprocess
import sys
import weakref

import networkx
import pytest
from rdflib import RDF, RDFS, Graph, Literal

from spacy_rknn import RknnError, to_json
from spacy_rknn.annotations.wikidata import PROPERTY_NAMES
from spacy_rknn.export import FORMATS, SUFFIXES, check_format, write_records
from spacy_rknn.export.turtle import PREFIXES, RKNN, WD, WDT
from spacy_rknn.formats.docbin import read_docs
from tests.export.samples import AWKWARD, annotated, awkward, corpus, nlp, story


@pytest.fixture
def written(tmp_path):
    def write(records, format):
        write_records(iter(records), tmp_path / "out", format)
        return tmp_path / "out"

    return write


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_jsonl(written):
    records = [*corpus(), to_json(story()) | {"id": "caf\udce9.txt"}]
    lines = written(records, "jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line) for line in lines] == records


def test_spacy(written):
    records = [*corpus(), to_json(story())]
    assert [to_json(doc) for doc in read_docs(written(records, "spacy"), nlp.vocab)] == records


def test_csv(written):
    table = rows(written(corpus(), "csv"))
    assert [row["directed"] for row in table] == ["true", "false", "true", "true"]
    assert list(table[2].values()) == [
        *("2", "Ada Quill", "place of birth", "Leeds", "0.8750", "true", "PER", "LOC", "", ""),
        "Leeds is the birthplace of Ada Quill.",
    ]


@pytest.mark.parametrize("name", [*AWKWARD, "+1+1", "-1+1", "'=A1", "-1.5", "'tis"])
def test_csv_cells_stay_text(written, name):
    (row,) = rows(written([awkward(name)], "csv"))
    guarded = name in ("=SUM(A1)", "@home", "+1+1", "-1+1", "'=A1")
    cells = {row[column] for column in ("document", "head", "head_type", "head_kb_id", "relation")}
    assert cells == {"'" * guarded + name}


def test_graphml(written):
    graph = networkx.read_graphml(written(corpus(), "graphml"), force_multigraph=True)
    names = dict(graph.nodes(data="label"))
    assert sorted(names.values()) == ["Ada Quill", "Bo Tran", "Leeds"]
    assert len({key for *_, key in graph.edges}) == 3
    ((head, tail, edge),) = (e for e in graph.edges(data=True) if e[2]["label"] == "place of birth")
    assert (names[head], names[tail]) == ("Ada Quill", "Leeds")
    assert (edge["score"], edge["directed"]) == (0.875, True)
    assert json.loads(edge["documents"]) == ["a;1", "2"]
    assert json.loads(edge["evidence"])[1]["text"] == "Leeds is the birthplace of Ada Quill."


@pytest.mark.parametrize("name", [*AWKWARD, "bell\x07"])
def test_graphml_text_stays_text(written, name):
    graph = networkx.read_graphml(written([awkward(name)], "graphml"))
    ((head, _, edge),) = graph.edges(data=True)
    assert {graph.nodes[head]["name"], edge["label"]} == {name.replace("\x07", "\ufffd")}
    assert json.loads(edge["evidence"])[0]["text"] == f"Zed met {name}"


def test_turtle(written):
    graph = Graph().parse(written(corpus(), "turtle"), format="turtle")
    query = """SELECT ?name ?best ?document ?score ?text {
        ?who wdt:P19 wd:Q39121; rdfs:label ?name; a type:PER .
        ?fact rdf:subject ?who; rdf:predicate wdt:P19; rknn:score ?best;
            rknn:source [rknn:document ?document; rknn:score ?score];
            rknn:evidence [rknn:document ?document; rknn:text ?text] .
    } ORDER BY ?score"""
    found = graph.query(query, initNs={**PREFIXES, "rdf": RDF, "rdfs": RDFS})
    assert [" | ".join(row) for row in found] == [
        "Ada Quill | 0.875 | a;1 | 0.123456789 | Ada Quill was born in Leeds; she knows Bo Tran.",
        "Ada Quill | 0.875 | 2 | 0.875 | Leeds is the birthplace of Ada Quill.",
    ]
    one, other = graph.subject_objects(PREFIXES["relation"].knows)
    assert one == other[::-1]


def test_turtle_in_sections_is_the_same_graph(written, monkeypatch):
    whole = set(Graph().parse(written(corpus(), "turtle"), format="turtle"))
    monkeypatch.setattr("spacy_rknn.export.turtle.SECTION_SIZE", 2)
    assert set(Graph().parse(written(corpus(), "turtle"), format="turtle")) == whole


def test_turtle_gives_every_label_its_own_property(written):
    own = ["a b", "a-b", "a_b", "a_20_b", "1", "é"]
    entities = [("Zed", "ORG", "Q1"), ("Yan", "ORG", "https://example.org/yan")]
    facts = [(0, label, 1, 1e-9) for label in [*PROPERTY_NAMES.values(), *own]]
    path = written([to_json(annotated("Zed Yan", entities, facts))], "turtle")
    graph = Graph().parse(path, format="turtle")
    found = {p for p, o in graph.predicate_objects(WD.Q1) if str(o) == "https://example.org/yan"}
    assert found > {WDT[id] for id in PROPERTY_NAMES}
    assert len(found) == len(facts)
    assert {float(score) for score in graph.objects(None, RKNN.score)} == {1e-9}


@pytest.mark.parametrize("name", [*AWKWARD, "http://example.org/a> <b", "bell\x07"])
def test_turtle_text_stays_text(written, name):
    graph = Graph().parse(written([awkward(name)], "turtle"), format="turtle")
    (fact,) = graph.subjects(RDF.type, RDF.Statement)
    for part in (RDF.subject, RDF.predicate):
        assert graph.value(graph.value(fact, part), RDFS.label) == Literal(name)
    assert graph.value(graph.value(fact, RKNN.evidence), RKNN.text) == Literal(f"Zed met {name}")


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_leaves_the_old_output(written, tmp_path, format):
    def failing():
        yield to_json(story())
        raise RknnError("stopped")

    written(corpus(), format)
    before = contents(tmp_path)
    with pytest.raises(RknnError, match="stopped"):
        written(failing(), format)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("format", FORMATS)
def test_no_records_and_empty_records(written, format):
    assert written([], format).exists()
    records = [to_json(annotated("", [], id="caf\udce9.txt")), to_json(nlp("Hello")), *corpus()]
    assert written(records, format).exists()


@pytest.mark.parametrize("format", ["csv", "graphml", "turtle", "neo4j"])
def test_events_alone_are_not_exported_as_nothing(written, tmp_path, format):
    with pytest.raises(RknnError, match="keep events in the jsonl"):
        written([to_json(story()) | {"entities": None, "relations": None}], format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_streamed_records_are_let_go(written, format):
    class Record(dict):
        pass

    def records():
        seen = []
        for _ in range(5):
            record = Record(to_json(story()))
            seen.append(weakref.ref(record))
            yield record
            assert sum(reference() is not None for reference in seen) == 1

    assert len(written(records(), format).read_bytes().splitlines()) >= 5


def test_another_process_writes_the_same_bytes(tmp_path):
    records = [*corpus(), to_json(story()), *map(awkward, AWKWARD)]
    script = """
import json, sys
from spacy_rknn.export import FORMATS, write_records
assert not {"rdflib", "spacy_rknn.formats.json_schema"} & sys.modules.keys()
records = json.load(sys.stdin)
for format in FORMATS:
    write_records(records, f"{sys.argv[1]}/{format}", format)
"""
    command = [sys.executable, "-c", script, tmp_path / "there"]
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    subprocess.run(command, input=json.dumps(records), text=True, env=environment, check=True)
    for format in FORMATS:
        write_records(records, tmp_path / "here" / format, format)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_the_check_names_what_is_wrong(tmp_path, monkeypatch):
    assert set(SUFFIXES.values()) == set(FORMATS) - {"neo4j"}
    (tmp_path / "file").touch()
    monkeypatch.setitem(sys.modules, "rdflib", None)
    for arguments, message in [
        (["xlsx"], "Choose from jsonl"),
        (["turtle"], r"pip install 'spacy-rknn\[rdflib\]'"),
        (["csv", tmp_path], "is not a file"),
        (["neo4j", tmp_path / "file"], "is not a folder"),
    ]:
        with pytest.raises(RknnError, match=message):
            check_format(*arguments)
