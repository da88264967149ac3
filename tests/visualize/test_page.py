import json
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_rknn
from spacy_rknn import Relation, RknnError, render
from spacy_rknn.export import to_json
from spacy_rknn.visualize import write_html
from spacy_rknn.visualize.payload import payload, title
from tests.visualize.samples import MARKUP, annotated, marked_up, nlp, story


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.documents = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if data.strip() and self.tags[-1][1].get("class") == "document":
            self.documents.append(json.loads(data))


def test_the_page_is_a_string_that_names_no_other_file():
    page = render(story())
    assert isinstance(page, str) and page.startswith("<!doctype html>")
    assert not any({"src", "href"} & set(attributes) for _, attributes in Parsed(page).tags)
    assert "://" not in page and "url(" not in page
    assert "default-src 'none'" in page


def test_markup_in_a_document_adds_no_element():
    hostile = Parsed(render(marked_up()))
    assert hostile.tags == Parsed(render(story())).tags
    assert hostile.documents[0]["relations"][0]["label"] == MARKUP


def test_docs_keep_their_order_and_may_come_from_a_generator():
    texts = ["One.", "", "Three."]
    assert [data["text"] for data in Parsed(render(nlp.pipe(texts))).documents] == texts


def test_a_notebook_gets_the_whole_page_in_a_sandboxed_frame():
    page = render(marked_up())
    _, (tag, attributes) = Parsed(page._repr_html_()).tags
    assert (tag, attributes["sandbox"], attributes["srcdoc"]) == ("iframe", "allow-scripts", page)


def test_relations_under_another_name():
    spacy_rknn.register("drawn_facts")
    doc = annotated("Ann met Bo.", {"Ann": "PER", "Bo": "PER"}, [(0, "met", 1, 1)])
    doc._.drawn_facts = [Relation(*doc._.entity_clusters, "knows")]
    [data] = Parsed(render(doc, extension="drawn_facts")).documents
    assert [relation["label"] for relation in data["relations"]] == ["knows"]


@pytest.mark.parametrize("wrong", ["Some text", None, {"text": ""}, ["text"], nlp("A span")[:1]])
def test_anything_but_docs_is_refused_by_its_type(wrong):
    with pytest.raises(RknnError, match=r"found (str|NoneType|dict|Span)\. Pass nlp\(text\)"):
        render(wrong)


def test_write_html_writes_what_render_returns(tmp_path):
    docs = [story(), marked_up()]
    write_html((json.loads(json.dumps(to_json(doc))) for doc in docs), tmp_path / "page.html")
    assert (tmp_path / "page.html").read_bytes() == render(docs).encode()


def test_a_failed_run_leaves_the_old_page(tmp_path):
    def records():
        yield to_json(story())
        raise RknnError("The second record is bad.")

    path = tmp_path / "page.html"
    path.write_text("old")
    with pytest.raises(RknnError, match="second record"):
        write_html(records(), path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@given(*[st.text("a é\r\n語🎉𝒳\u200d")] * 3)
def test_offsets_count_utf16_units(before, name, after):
    mention = {"start": len(before), "end": len(before + name)}
    data = payload({"text": before + name + after, "entities": [{"mentions": [mention]}]})
    [[start, end]] = data["entities"][0]["mentions"]
    assert data["text"].encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le") == name


def test_titles_hold_the_id_and_the_first_words():
    assert title({"id": 0, "text": "\n Two\nlines"}) == "0 · Two lines"
    assert title({"text": " "}) == "(no text)"
    assert title({"text": "語" * 500}) == "語" * 70 + " …"
