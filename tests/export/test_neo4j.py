"""The files are read by the rules that Neo4j's operations manual gives for the bulk importer."""

import csv
import re

import pytest

from spacy_rknn.export import write_records
from tests.export.samples import AWKWARD, awkward, corpus

TYPES = {"string": str, "long": int, "double": float, "boolean": {"true": True, "false": False}.get}
FIELD = re.compile(r"(\w*)(?::(ID|LABEL|START_ID|END_ID|TYPE|string|long|double|boolean)(\[\])?)?")


def load(records, folder):
    """The nodes by id and the relationships, as the command in the folder would import them."""
    write_records(records, folder, "neo4j")
    options = dict(re.findall(r"--([\w-]+)=(\S+)", (folder / "import.txt").read_text()))
    delimiter = chr(int(options["array-delimiter"].removeprefix("U+"), 16))
    rows = list(table(folder / options["nodes"], delimiter))
    nodes = {row["id"]: row for row in rows}
    assert len(nodes) == len(rows)
    relationships = list(table(folder / options["relationships"], delimiter))
    for relationship in relationships:
        assert {relationship["START_ID"], relationship["END_ID"]} <= nodes.keys()
        assert relationship["TYPE"]
    return nodes, relationships


def table(path, delimiter):
    """Line by line, since by default a field cannot hold a line break."""
    lines = re.split("[\r\n]", path.read_bytes().decode())[:-1]
    header, *rows = (next(csv.reader([line], strict=True)) for line in lines)
    fields = [FIELD.fullmatch(field).groups() for field in header]
    for row in rows:
        values = {}
        for (name, kind, array), cell in zip(fields, row, strict=True):
            read = TYPES.get(kind, str)
            if cell:
                many = array or kind == "LABEL"
                values[name or kind] = [*map(read, cell.split(delimiter))] if many else read(cell)
        yield values


def test_the_graph_arrives(tmp_path):
    nodes, (born, knows, _) = load(corpus(), tmp_path)
    ada, leeds = nodes[born.pop("START_ID")], nodes[born.pop("END_ID")]
    assert (ada["name"], ada["LABEL"], ada["mentions"]) == ("Ada Quill", ["Entity", "PER"], 2)
    assert "kb_id" not in ada and leeds["kb_id"] == "Q39121"
    assert knows["directed"] is False
    assert born == {
        "TYPE": "PLACE_OF_BIRTH",
        "label": "place of birth",
        "directed": True,
        "score": 0.875,
        "documents": ["a;1", "2"],
        "scores": [0.123456789, 0.875],
        "evidence": [
            "Ada Quill was born in Leeds; she knows Bo Tran.",
            "Leeds is the birthplace of Ada Quill.",
        ],
        "evidence_documents": ["a;1", "2"],
        "evidence_starts": [0, 0],
        "evidence_ends": [47, 38],
    }


@pytest.mark.parametrize("name", AWKWARD)
def test_text_arrives_unchanged(tmp_path, name):
    nodes, (relationship,) = load([awkward(name)], tmp_path)
    head = nodes[relationship["START_ID"]]
    assert {head["name"], head["type"], head["kb_id"], relationship["label"]} == {name}
    assert (relationship["documents"], relationship["evidence"]) == ([name], [f"Zed met {name}"])


def test_text_never_holds_the_array_delimiter(tmp_path):
    _, (relationship,) = load([awkward("a\x1fb")], tmp_path)
    assert (relationship["documents"], relationship["evidence"]) == (["a b"], ["Zed met a b"])


def test_other_files_in_the_folder_are_kept(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    load(corpus(), tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
