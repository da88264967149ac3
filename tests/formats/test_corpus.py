"""What holds for every format."""

import contextlib
import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_rknn import RknnError
from spacy_rknn.annotations import store
from spacy_rknn.export import to_json
from spacy_rknn.formats import FORMATS, read_corpus, sources

from .helpers import BIOC, DOCCANO, RECORD, SAMPLES, jsonl

every_format = pytest.mark.parametrize("format", FORMATS)


def gold(docs):
    return [(d.text, [(s.read(d), s.coverage(d)) for s in store.stored_layers(d)]) for d in docs]


def sample(format):
    return next(iter(SAMPLES[format].values()))


@every_format
def test_a_bom_crlf_and_blank_lines_change_nothing(format, read):
    saved = "\ufeff" + (sample(format) + "\n\n").replace("\n", "\r\n")
    clean = gold(read(format))
    assert clean[0][1]
    assert gold(read(format, saved)) == clean


@every_format
def test_our_jsonl_holds_all_that_a_format_does(format, read):
    docs = read(format)
    assert gold(read("jsonl", jsonl(*map(to_json, docs)))) == gold(docs)


def test_predictions_in_our_jsonl_become_gold(read, report):
    (doc,) = read("jsonl", RECORD | {"annotation": {"relations": {"predicted": True}}})
    assert not store.RELATIONS.is_predicted(doc)
    assert "documents whose predictions were taken as gold" in report.notes


@pytest.mark.parametrize(("predicted", "score"), [(True, 1.0), (False, 0.25)])
def test_a_prediction_that_was_kept_is_certain(read, predicted, score):
    relations = [RECORD["relations"][0] | {"score": 0.25}]
    notes = {"relations": {"predicted": predicted}}
    (doc,) = read("jsonl", RECORD | {"relations": relations, "annotation": notes})
    assert doc._.relations[0].score == score


def test_event_clusters_without_mentions_are_annotation(read, report):
    cluster = [{"start": 0, "end": 5}, {"start": 11, "end": 16}]
    (doc,) = read("jsonl", {"text": "Fire and a blaze", "event_clusters": [cluster]})
    assert store.EVENT_CLUSTERS.read(doc) == (((0, 4), (11, 16)),)
    assert not report.notes


def test_text_that_is_not_utf8_names_its_line_after_a_bom(read):
    with pytest.raises(RknnError, match="line 2: this is not UTF-8"):
        read("pubtator", b"\xef\xbb\xbf1|t|A\n\xe9")


@every_format
def test_a_folder_of_gzipped_files(format, read, tmp_path):
    clean = gold(read(format))
    folder = tmp_path / "corpus" / "part"
    folder.mkdir(parents=True)
    for name, content in SAMPLES[format].items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
        (folder / f"._{name}").write_bytes(b"\x00\x05\xff")
    (folder / "README.txt").write_text("About this corpus")
    assert gold(read_corpus(folder.parent, format)) == clean


@every_format
@pytest.mark.parametrize("content", [b"name,label\nMira,PER\n", b"\xff\xfeM\x00", b"[1, 2]"])
def test_another_kind_of_file_is_refused_by_name(format, content, read):
    with pytest.raises(RknnError, match=next(iter(SAMPLES[format]))):
        read(format, content)


@every_format
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_a_damaged_file_is_refused_or_gives_spans_on_token_edges(format, read, data):
    content = sample(format)
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.sampled_from(["", "0", "9", "-", " ", "\t", "\n", "(", "x"]))
    with contextlib.suppress(RknnError):
        for doc in read(format, content[:start] + patch + content[start + 1 :]):
            spans = [m for entity in store.ENTITIES.read(doc) or () for m in entity.mentions]
            for span in [*spans, *(store.EVENT_MENTIONS.read(doc) or ())]:
                assert doc.char_span(*span[:2]) is not None


def test_missing_paths_formats_options_and_languages(read, tmp_path):
    with pytest.raises(RknnError, match="does not exist"):
        list(read_corpus(tmp_path / "gone", "docred"))
    with pytest.raises(RknnError, match=r"no file that ends in \.ann"):
        list(read_corpus(tmp_path, "brat"))
    with pytest.raises(RknnError, match="Choose from docred"):
        list(read_corpus(tmp_path, "csv"))
    with pytest.raises(RknnError, match="no option --text-field"):
        read("docred", text_field="body")
    with pytest.raises(RknnError, match="language 'english'"):
        read("docred", lang="english")


def test_overrides_of_coverage_and_direction(read):
    (doc,) = read("pubtator", incomplete=True, directed=True)
    assert not store.RELATIONS.coverage(doc).complete
    assert doc._.relations[0].directed
    assert not read("doccano", directed=False)[0]._.relations[0].directed


def test_blank_documents_are_counted(read, report):
    assert len(read("doccano", jsonl(DOCCANO, {"text": " ", "label": []}))) == 1
    assert report.totals()["documents"] == (2, 1, 1)


def test_an_empty_file_is_named(read, report, tmp_path):
    assert read("doccano", "") == []
    assert report.notes["files with no document"] == [str(tmp_path / "a.jsonl")]


def test_broken_json_names_its_line(read):
    with pytest.raises(RknnError, match=r"a\.jsonl, line 2, column \d+: this is not JSON"):
        read("doccano", jsonl(DOCCANO) + '{"text": }')


def test_a_cut_gzip_file(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(jsonl(DOCCANO).encode())[:-20])
    with pytest.raises(RknnError, match="not an intact gzip file"):
        list(read_corpus(tmp_path, "doccano"))


def test_the_size_limit_counts_unzipped_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b" " * 5000))
    with pytest.raises(RknnError, match="limit of 1,000 bytes"):
        list(read_corpus(tmp_path, "doccano"))


@pytest.mark.parametrize(
    ("format", "content", "message"),
    [
        ("docred", "[" * 101 + "]" * 101, "nested more than 100"),
        ("docred", "[" * 100_000, "nested more than 100"),
        ("bioc", "<collection>" * 101, "nested more than 100"),
        ("bioc", BIOC.replace(">18</offset>", ">9999999999</offset>"), "less than or equal"),
        ("doccano", json.dumps({"text": "a" * 1_000_001, "label": []}), "limit is 1,000,000"),
        ("label-studio", '{"data": {"text": "\\ud83d"}, "annotations": [{"result": []}]}', "half"),
    ],
    ids=["json", "very deep json", "xml", "offset", "text", "surrogate"],
)
def test_limits(format, content, message, read):
    with pytest.raises(RknnError, match=message):
        read(format, content)


def test_xml_entities_are_not_read(read, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    declared = f'[<!ENTITY e SYSTEM "{(tmp_path / "note.txt").as_uri()}">]'
    with pytest.raises(RknnError, match="declares XML entities"):
        read("bioc", BIOC.replace('SYSTEM "BioC.dtd"', declared).replace("eases", "&e;"))
