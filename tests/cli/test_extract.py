import io
import json
import os
from pathlib import Path

import pytest
import spacy
from filelock import FileLock

from spacy_rknn.batch import chunks
from spacy_rknn.batch.output import FORMATS
from spacy_rknn.export import to_json
from tests.batch.fake import fake_installed, read_ids, write_texts  # noqa: F401

OUT = ("in.jsonl", "-o", "out.jsonl")
JOURNAL = Path("out.jsonl.journal")


@pytest.fixture
def extract(cli, gate, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_TEXTS", 4)
    write_texts("in.jsonl", 10, d9="STOP")
    return lambda *args: cli("extract", "--model", "fake", *args)


@pytest.fixture
def stopped(extract, gate):
    """A run that is interrupted in its third chunk."""

    def run(*args):
        gate.touch()
        assert extract(*args).status not in (0, 3)
        gate.unlink()

    return run


def pipe_in(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode()))))


def test_a_piped_text_becomes_a_record(extract, monkeypatch):
    pipe_in(monkeypatch, "Zoë met Ada.\n")
    status, out, err = extract()
    expected = to_json(spacy.load("fake")("Zoë met Ada.\n")) | {"id": "standard input"}
    assert (status, json.loads(out), err) == (0, expected, "")
    assert expected["relations"][0]["head_text"] == "Zoë"


def test_a_terminal_gets_a_table_that_it_cannot_obey(extract, monkeypatch):
    pipe_in(monkeypatch, json.dumps({"id": "a\x1b[2J", "text": "Zoë met Ada and it rained"}))
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    rows = [line.split() for line in extract("-").out.splitlines()]
    assert rows[0] == ["a[2J"]
    assert ["Zoë", "knows", "Ada", "0.75"] in rows and ["it", "Zoë", "Zoë", "1.00"] in rows


def test_chosen_fields_ids_and_order_are_kept(extract):
    Path("in.csv").write_text("key;body\nz;Ada met Bob\n007;\nz;Cy met Di\n")
    status, out, _ = extract("in.csv", "--text-field", "body", "--id-field", "key")
    assert (status, read_ids(out)) == (0, ["z", "007", "z"])


def test_components_and_threshold(extract):
    def first(*args):
        return json.loads(extract("in.jsonl", *args).out.splitlines()[0])

    assert first()["relations"] and first()["event_pronouns"] == []
    assert "event_pronouns" not in first("--component", "relations")
    assert first("--component", "events")["relations"] is None
    assert first("--threshold", 0.8)["relations"] == []


@pytest.mark.parametrize("output", [(), OUT[1:]])
def test_bad_records_are_reported_and_the_rest_go_on(extract, output):
    write_texts("in.jsonl", 6, d1="FAIL", d4="long " * 20)
    Path("more.jsonl").write_text('{"text": \n{"id": 8, "text": "Fine"}')
    status, out, err = extract("in.jsonl", "more.jsonl", "--max-length", 99, *output)
    assert status == 3
    assert read_ids(out or Path("out.jsonl").read_text()) == ["d0", "d2", "d3", "d5", 8]
    assert "in.jsonl, line 2: the pipeline failed on this text: ValueError: no good" in err
    assert "in.jsonl, line 5: the text 'd4' is past the limit of 99 characters" in err
    assert "more.jsonl, line 1: this is not JSON" in err and "Skipped 3 bad records" in err


def test_a_text_past_the_limit_is_refused_before_the_model_loads(extract, gate):
    Path("book.txt").write_text("word " * 200_001)
    status, _, err = extract("book.txt")
    assert status == 1 and "book.txt: the text is past the limit of 1,000,000 characters" in err
    assert not Path(f"{gate}.loads").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("missing.txt", *OUT), "missing.txt does not exist"),
        ((*OUT, "--text-field", "body"), "Nothing was written"),
        ((*OUT, "--model", "nowhere"), "Cannot load the pipeline 'nowhere'"),
        ((*OUT, "--model", "blank:xx"), "has no rknn_relations and no event_pronoun_coref"),
        ((*OUT, "--threshold", 2), "from 0 to 1"),
        ((*OUT, "--format", "pdf"), "--format is one of"),
        ((*OUT, "--input-format", "pdf"), "input format is one of"),
        ((*OUT, "--scheduler", "no-such-scheme://", "--workers", 2), "Leave --workers out"),
        (("in.jsonl", "-o", "out.pdf"), "does not show a format"),
        (("in.jsonl", "-o", "out.gz", "-f", "jsonl"), "not compressed"),
        ((*OUT, "-f", "csv", "--component", "events"), "csv format holds no events"),
        (("in.jsonl", "--resume"), "--resume needs --output"),
        (("in.jsonl", "--format", "spacy"), "needs --output"),
        (("out.jsonl", "-o", "./out.jsonl"), "is one of the inputs"),
        ((".", "-o", "out.jsonl"), "is one of the inputs"),
        (("in.jsonl", "-o", ".", "--format", "neo4j"), "holds one of the inputs"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_no_file(extract, args, cause):
    Path("out.jsonl").write_text("precious")
    before = set(os.listdir())
    status, out, err = extract(*args)
    assert (status, out) == (1, "") and cause in err.splitlines()[-1]
    assert set(os.listdir()) == before and Path("out.jsonl").read_text() == "precious"


def contents(path):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [file.read_bytes() for file in files]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_resumes_to_the_clean_output(extract, stopped, format):
    assert extract("in.jsonl", "-o", "clean", "-f", format).status == 0
    stopped("in.jsonl", "-o", "out", "-f", format)
    assert not Path("out").exists()
    status, _, err = extract("in.jsonl", "-o", "out", "-f", format, "--resume")
    assert status == 0 and "Resuming after 8 documents" in err and "Wrote 10 documents" in err
    assert contents(Path("out")) == contents(Path("clean")) and any(contents(Path("out")))
    assert [path.name for path in Path().glob("*out*")] == ["out"]


def test_a_private_output_stays_private(extract):
    Path("out.jsonl").touch(0o600)
    assert extract(*OUT).status == 0 and Path("out.jsonl").stat().st_mode & 0o777 == 0o600


def test_standard_output_gets_what_a_file_would(extract):
    extract("in.jsonl", "-o", "out.CSV")
    assert extract("in.jsonl", "-f", "csv", "-o", "-").out.encode() == Path("out.CSV").read_bytes()


def test_resume_reports_earlier_failures_and_takes_appended_input(extract, stopped):
    write_texts("in.jsonl", 10, d1="FAIL", d9="STOP")
    stopped(*OUT)
    write_texts("in.jsonl", 12, d1="FAIL")
    status, _, err = extract(*OUT, "--resume")
    assert status == 3 and err.count("in.jsonl, line 2") == 1
    assert read_ids(Path("out.jsonl").read_text()) == [f"d{i}" for i in range(12) if i != 1]


@pytest.mark.parametrize(
    ("change", "args", "cause"),
    [
        (lambda: write_texts("in.jsonl", 10, d5="new"), ["--resume"], "see in.jsonl, line 6"),
        (lambda: write_texts("in.jsonl", 3), ["--resume"], "it ends sooner"),
        (lambda: Path("fake/weights").write_text("new"), ["--resume"], "another model"),
        (lambda: None, ["--resume", "--threshold", 0.1], "another --threshold"),
        (lambda: None, ["--resume", "--component", "events"], "another --component"),
        (lambda: None, [], "Add --resume"),
    ],
)
def test_a_changed_run_is_refused_and_the_work_is_kept(extract, stopped, change, args, cause):
    stopped(*OUT)
    kept = JOURNAL.read_bytes()
    change()
    status, _, err = extract(*OUT, *args)
    assert status == 1 and cause in err
    assert JOURNAL.read_bytes() == kept and not Path("out.jsonl").exists()


def test_another_file_or_run_is_left_alone(extract):
    JOURNAL.write_text("my notes")
    assert "is in the way" in extract(*OUT).err and JOURNAL.read_text() == "my notes"
    with FileLock(f"{JOURNAL}.lock"):
        assert "Another run is writing" in extract(*OUT).err


def test_the_bundled_components_give_what_they_give_in_python(cli, tmp_path):
    text = "Mara Ellison was born in Leeds, England. The plant closed in May. This cost 400 jobs."
    (path := tmp_path / "note.txt").write_text(text)
    nlp = spacy.blank("en")
    nlp.add_pipe("rknn_relations")
    nlp.add_pipe("event_pronoun_coref")
    record = json.loads(cli("extract", path).out)
    assert record == to_json(nlp(text)) | {"id": str(path)}
    assert record["relations"] and record["event_mentions"]


def test_documents_that_are_not_read_are_named(extract):
    Path("in").mkdir()
    for name in ("a.txt", "b.PDF", "c.docx", "d.png", ".e.pdf"):
        Path("in", name).write_text("Ada met Bob")
    status, _, err = extract("in")
    assert status == 0 and "left out 2 files ending in .docx, .pdf" in err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["in.jsonl", "facts.csv"], "put --output before it"),
        (["Ada met Bob. " * 40], "pipe it"),
        (["my notes.txt"], "does not exist. Check the path."),
        (["in.jsonl", "--model", "training"], "Give its pipeline"),
    ],
)
def test_a_first_mistake_gets_its_remedy(extract, args, message):
    Path("training/model-best").mkdir(parents=True)
    status, _, err = extract(*args)
    assert status == 1 and message in err
