import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn import RknnError
from spacy_rknn.formats import Report
from spacy_rknn.formats.offsets import Claim, locate

from .helpers import BRAT, DOCCANO, PRODIGY, PUBTATOR, TEXT, entities

LENGTHS = {
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "utf-8": lambda text: len(text.encode()),
    "crlf-as-one": lambda text: len(text.replace("\r\n", "\n")),
    "lf-as-two": lambda text: len(text.replace("\r\n", "\n").replace("\n", "\r\n")),
}


@pytest.mark.parametrize("counting", LENGTHS)
@given(st.lists(st.sampled_from(["😀", "é", "\r\n", "\n", "so "])).map("".join))
def test_quoted_spans_are_found_under_each_counting_and_never_silently(counting, before):
    text, report = f"{before} Norvik fell", Report()
    start = LENGTHS[counting](f"{before} ")
    ((a, b),) = locate(text, [Claim("here", ((start, start + 6),), "Norvik")], report)
    assert text[a:b] == "Norvik"
    assert list(report.notes.values()) == ([] if a == start else [["here"]])


def test_one_counting_must_fit_every_span(report):
    claims = [Claim("first", ((3, 7),), "Mira"), Claim("second", ((7, 11),), "Holt")]
    with pytest.raises(RknnError, match="first: the offsets 3 to 7 hold 'ira ', not 'Mira'"):
        locate("😀 Mira Holt", claims, report)


@pytest.mark.parametrize(("start", "end"), [(-1, 4), (30, 99), (4, 4), (9, 0)])
def test_offsets_out_of_range(start, end, read):
    with pytest.raises(RknnError, match=r"a\.jsonl, line 1, field label\[0\]: .* not a range"):
        read("doccano", {"text": TEXT, "label": [[start, end, "PER"]]})


@pytest.mark.parametrize(
    ("format", "content", "place"),
    [
        ("prodigy", PRODIGY | {"text": f"So {TEXT}"}, r"a\.jsonl, line 1, field spans\[0\]"),
        ("brat", BRAT.replace("18 24", "17 23"), r"a\.ann, line 2, offsets of T2"),
        ("pubtator", PUBTATOR.replace("12\t16", "11\t15"), r"a\.pubtator, line 4, columns 2"),
    ],
)
def test_a_shifted_span_names_the_file_the_record_and_the_field(format, content, place, read):
    with pytest.raises(RknnError, match=place):
        read(format, content)


@pytest.mark.parametrize(("before", "start"), [("😀 ", 3), ("😀 ", 2), ("A\r\n", 2), ("A\r\n", 3)])
def test_unquoted_spans_take_the_one_counting_that_gives_whole_words(before, start, read):
    (doc,) = read("doccano", {"text": f"{before}Mira left", "label": [[start, start + 4, "PER"]]})
    assert entities(doc) == [["Mira"]]


@pytest.mark.parametrize(
    ("text", "span", "counting", "found"),
    [
        ("😀北京大学", [2, 4], "utf-16", "北京"),
        ("😀北京大学", [2, 4], "characters", "京大"),
        ("😀😀😀😀 Ann Bob Cyd", [9, 12], "utf-16", "Ann"),
        ("Hi\nMira left", [4, 8], "lf-as-two", "Mira"),
    ],
)
def test_ambiguous_offsets_need_the_option(text, span, counting, found, read):
    example = {"text": text, "label": [[*span, "X"]]}
    with pytest.raises(RknnError, match=rf"label\[0\]: .*--offsets .*{counting}"):
        read("doccano", example)
    assert entities(read("doccano", example, offsets=counting)[0]) == [[found]]


def test_part_of_a_word_after_a_line_break_is_kept(read):
    (doc,) = read("doccano", {"text": "Hi\nantiviral", "label": [[7, 12, "X"]]})
    assert entities(doc) == [["viral"]]


@pytest.mark.parametrize("span", ["0 9", "1 10"])
def test_a_byte_order_mark_may_have_been_counted(span, read):
    (doc,) = read("brat", f"T1\tPER {span}\tMira Holt", {"a.txt": "\ufeff" + TEXT})
    assert (doc.text, entities(doc)) == (TEXT, [["Mira Holt"]])


def test_offsets_that_no_counting_explains(read):
    with pytest.raises(RknnError, match="hold 'ira Holt ', not 'Mira Holt'"):
        read("brat", "T1\tPER 1 10\tMira Holt")
    with pytest.raises(RknnError, match="not a range"):
        read("doccano", {"text": "😀 Mira", "label": [[3, 30, "PER"]]})


def test_an_unknown_counting(read):
    with pytest.raises(RknnError, match="Choose from characters"):
        read("doccano", DOCCANO, offsets="words")
