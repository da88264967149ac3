import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn import RknnError
from spacy_rknn.formats.sources import read_text
from spacy_rknn.formats.texts import read_texts

TWO = [("a", "Ada, of Leeds."), ("b", "Zoë left.")]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name, data, **options):
    with open(name, "wb") as file:
        file.write(data if isinstance(data, bytes) else data.encode())
    errors = []
    texts = [text[:2] for text in read_texts([name], on_error=errors.append, **options)]
    return texts, [str(error) for error in errors]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("t.csv", 'id,text\na,"Ada, of Leeds."\nb,Zoë left.'),
        ("t.csv", "\ufeffID;Text\r\na;Ada, of Leeds.\r\n;\r\n\r\nb;Zoë left.\r\n"),
        ("t.csv", 'My notes,\n\n"text", "id",\n"Ada, of Leeds.", a,\nZoë left., b,\n'),
        ("t.TSV", "id\ttext\ra\tAda, of Leeds.\rb\tZoë left.\r"),
        ("t.jsonl", '\n{"id":"a","text":"Ada, of Leeds."}\r\n\n{"ID":"b","Text":"Zoë left."}'),
        ("t.json", json.dumps([{"id": id, "text": text} for id, text in TWO])),
        ("t.jsonl", json.dumps([{"id": id, "text": text} for id, text in TWO], indent=1)),
        ("t", "\n".join(json.dumps({"id": id, "text": text}) for id, text in TWO)),
    ],
)
def test_files_read_as_they_are_saved(name, data):
    assert read(name, data) == (TWO, [])
    assert read(f"{name}.gz", gzip.compress(data.encode())) == (TWO, [])


def test_a_folder_is_read_in_order_and_texts_keep_their_line_ends(tmp_path):
    for name in ["in/b.txt", "in/a/c.md", "in/.hidden.txt", "in/picture.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"One\r\ntwo\n")
    assert [text[:2] for text in read_texts(["in"])] == [
        ("in/a/c.md", "One\r\ntwo\n"),
        ("in/b.txt", "One\r\ntwo\n"),
    ]


@pytest.mark.parametrize(
    ("data", "format", "expected"),
    [
        (b"{sic} One.\nTwo.\n", None, ["{sic} One.\nTwo.\n"]),
        (b"One.\n\nTwo.\n", "lines", ["One.", "Two."]),
        (b'{"text": "%s"}\n{"text": "Two."}' % (b"x" * 99), None, ["x" * 99, "Two."]),
        (b"text\nOne, two.\n", "csv", ["One, two."]),
    ],
)
def test_standard_input(monkeypatch, data, format, expected):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert [text.text for text in read_texts(["-"], format=format)] == expected


def test_ids_are_kept_and_default_to_the_place():
    data = '{"id": 0, "text": ""}\n{"text": "x"}\n'
    assert read("t.jsonl", data) == ([(0, ""), ("t.jsonl, line 2", "x")], [])
    texts, errors = read("t.jsonl", '{"k": 7, "b": "x"}\n{"b": "y"}', text_field="b", id_field="k")
    assert texts == [(7, "x")]
    assert "line 2: the field 'k' is missing" in errors[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b'"bare"', "expected an object"),
        (b'{"text": null}', "--text-field"),
        (b'{"text": "x", "id": [1]}', "--id-field"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b'{"text": "\\ud800"}', "not UTF-8"),
        (b'{"id": "big", "text": "%s"}' % (b"x" * 1_000_001), "'big' is past the limit"),
        (b"x" * 21_000_000, "line is past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_spoils_only_itself(line, cause):
    texts, [error] = read("t.jsonl", b'{"text": "one"}\n%s\n{"text": "two"}\n' % line)
    assert texts == [("t.jsonl, line 1", "one"), ("t.jsonl, line 3", "two")]
    assert error.startswith("t.jsonl, line 2: ") and cause in error


@pytest.mark.parametrize(
    ("row", "cause"), [('x,"never closed', "quoting"), ("x,one, two", "3 cells"), ("x", "'text'")]
)
def test_a_bad_row_spoils_only_itself(row, cause):
    texts, [error] = read("t.csv", f'id,text\na,"two\nlines"\n{row}\nb,fine\nc,"so, so"\n')
    assert texts == [("a", "two\nlines"), ("b", "fine"), ("c", "so, so")]
    assert error.startswith("t.csv, line 4: ") and cause in error


def test_unquoted_tsv_keeps_its_quotes():
    texts, errors = read("t.tsv", 'id\ttext\na\t"Go," he said.\nb\t"Stop\nc\tEnd.\n')
    assert (texts, errors) == ([("a", '"Go," he said.'), ("b", '"Stop'), ("c", "End.")], [])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("t.csv", "id,body\na,b\n", "no header with the column 'text'"),
        ("t.csv", "text,Text\na,b\n", "named twice"),
        ("t.csv", "id,text\n".encode("utf-16"), "not UTF-8"),
        ("t.txt", b"caf\xe9", "not UTF-8"),
        ("t.txt", "x" * 1_000_001, "limit of 1,000,000 characters"),
        ("t.txt.gz", b"plain", "gzip"),
    ],
    ids=lambda value: value[:10],
)
def test_a_bad_file_is_named(name, data, cause):
    texts, [error] = read(name, data)
    assert texts == [] and error.startswith(name) and cause in error
    with pytest.raises(RknnError, match=cause):
        list(read_texts([name]))


def test_a_file_that_breaks_off_says_how_far_it_was_read():
    texts, [error] = read("t.json", '{"text": "one"}\n{"text": }\n{"text": "lost"}\n')
    assert len(texts) == 1 and error.endswith("Nothing after t.json, line 1 was read.")
    lines = "".join(json.dumps({"text": f"Text {i}"}) + "\n" for i in range(5000))
    texts, [error] = read("t.jsonl.gz", gzip.compress(lines.encode())[:-20])
    assert "gzip" in error and error.endswith(f"line {len(texts)} was read.")


@given(st.lists(st.text(' a,;"\t\r\né', min_size=1), max_size=5), st.sampled_from(",;\t"))
def test_any_table_reads_back(texts, separator):
    rows = [(f"d{i}", text) for i, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *rows])
    assert read("t.csv", file.getvalue()) == (rows, [])


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"PK\x03\x04\x14\x00", "Office file or a zip archive"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Office file"),
        (b"%PDF-1.4\n", "PDF"),
        (gzip.compress(b"text", mtime=0), "gzipped"),
        ("文本".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_file_of_another_kind_is_called_what_it_is(data, what, tmp_path):
    texts, [error] = read("t", data)
    assert texts == [] and error.startswith("t: this is") and what in error
    with pytest.raises(RknnError, match=what):
        read_text(tmp_path / "t")


def test_a_title_that_names_the_text_column_is_not_the_header():
    assert read("t.csv", "Text;\r\n;\r\nID;Text\r\na;Ada, of Leeds.\r\nb;Zoë left.\r\n") == (
        TWO,
        [],
    )
    texts, errors = read("t.csv", "Text;\nOne;\nTwo;a remark\n")
    assert (texts, errors) == ([("t.csv, line 2", "One"), ("t.csv, line 3", "Two")], [])
