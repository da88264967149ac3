import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.lang.en.stop_words import STOP_WORDS

from spacy_rknn import RknnError
from spacy_rknn.annotations.records import Mention
from spacy_rknn.formats import Report
from spacy_rknn.training.distant.knowledge import Knowledge
from spacy_rknn.training.distant.linking import label_text
from spacy_rknn.training.distant.names import NameIndex
from spacy_rknn.training.distant.table import Row, read_facts

BORN = Row("Ada Voss", "born in", "Tarn", head_aliases="Voss|She")


def label(text, *rows, detected=(), ignore_case=False):
    mentions = [Mention(text.index(n), text.index(n) + len(n), kind) for n, kind in detected]
    return label_text(text, Knowledge(rows, NameIndex(STOP_WORDS, ignore_case)), mentions)


def triples(graph):
    return {
        (graph.entities[f.head].text, f.label, graph.entities[f.tail].text) for f in graph.facts
    }


def names(text, graph):
    return [[text[m.start : m.end] for m in entity.mentions] for entity in graph.entities]


def test_aliases_join_their_entity_and_stop_words_do_not():
    text = "Ada Voss sang. She left. Tarn, unlike Tarnwick, forgot Voss's songs."
    graph = label(text, BORN)
    assert names(text, graph) == [["Ada Voss", "Voss"], ["Tarn"]]
    assert triples(graph) == {("Ada Voss", "born in", "Tarn")}


@pytest.mark.parametrize(
    "name, written, found",
    [
        ("aspirin", "Aspirin", True),
        ("Apple", "APPLE", True),
        ("Apple", "apple", False),
        ("WHO", "Who", False),
        ("Bank Of Tarn", "Bank of\nTarn", True),
        ("O'Neil-Ray", "O’Neil – Ray", True),
        ("Zoe\u0308", "Zoë", True),
        ("Zoë", "Zoe\u0308", True),
        ("IL-2", "IL-2/IL-4", True),
        ("IL-2", "IL-21", False),
        ("北京", "他在北京工作", True),
        ("भारत", "भारतीय", False),
    ],
)
def test_spellings(name, written, found):
    assert bool(label(f"{written} and Tarn", Row(name, "r", "Tarn")).facts) == found


def test_case_can_be_ignored():
    assert label("ada voss of tarn", BORN, ignore_case=True).facts


def test_ignoring_case_joins_the_tables_own_spellings():
    rows = BORN, Row("ADA VOSS", "lives in", "tarn")
    assert len(label("Ada Voss of Tarn", *rows, ignore_case=True).facts) == 2


def test_a_name_takes_its_id_from_another_row():
    rows = Row("Ben", "knows", "Ada Voss", head_id="p2"), BORN._replace(head_id="p1")
    graph = label("Ben met Ada Voss in Tarn.", *rows)
    assert triples(graph) == {("Ben", "knows", "Ada Voss"), ("Ada Voss", "born in", "Tarn")}
    assert [entity.kb_id for entity in graph.entities] == ["p2", "p1", None]


def test_a_name_with_two_ids_lends_neither():
    rows = [Row("Paris", "in", "X", head_id=id) for id in "ab"] + [Row("Ben", "left", "Paris")]
    graph = label("Ben left Paris.", *rows)
    assert len(graph.facts) == 1 and graph.entities[1].kb_id is None


def test_the_longest_name_wins():
    graph = label("Ada Voss reads the Tarn Post.", BORN, Row("Ada Voss", "reads", "Tarn Post"))
    assert triples(graph) == {("Ada Voss", "reads", "Tarn Post")}


def test_an_alias_inside_another_name_is_not_a_mention():
    assert not label("Otto Voss came to Tarn.", BORN).facts
    assert label("Then Voss came to Tarn.", BORN).facts


def test_namesakes_are_told_apart_by_their_facts():
    rows = [
        Row("Paris", "country", "France", head_id="Q90"),
        Row("Paris", "state", "Texas", head_id="Q830149"),
    ]
    graph = label("Paris lies in Texas.", *rows)
    assert triples(graph) == {("Paris", "state", "Texas")}
    assert graph.entities[0].kb_id == "Q830149"
    assert not label("Paris, France or Texas?", *rows).facts


def test_a_common_surname_stands_only_for_someone_named_in_full():
    rows = [Row(f"P{i} Voss", "born in", "Tarn", head_aliases="Voss") for i in range(50)]
    text = "P7 Voss sang, and Voss left Tarn."
    assert names(text, label(text, *rows)) == [["P7 Voss", "Voss"], ["Tarn"]]
    assert not label("Voss left Tarn.", *rows).facts


def test_a_model_adds_entities_types_and_longer_names():
    text = "Ada Voss met Ben Oake of the Tarn Post. Oake smiled."
    detected = [("Ada Voss", "PERSON"), ("Ben Oake", "PERSON"), ("the Tarn Post", "ORG")]
    graph = label(text, BORN, detected=detected)
    assert [e.label for e in graph.entities] == ["PER", "PER", "ORG"]
    assert not graph.facts


def test_the_tables_types_come_first():
    row = BORN._replace(head_type="SINGER")
    graph = label("Ada Voss of Tarn", row, detected=[("Ada Voss", "PERSON")])
    assert [e.label for e in graph.entities] == ["SINGER", "ENTITY"]


@given(st.lists(st.sampled_from(["Ada", "Voss", "Tarn", "İ", " ", "\n", ".", "é"])).map("".join))
def test_mentions_are_names_and_never_overlap(text):
    spans = sorted(m[:2] for entity in label(text, BORN).entities for m in entity.mentions)
    assert all(" ".join(text[a:b].split()) in ("Ada Voss", "Voss", "Tarn") for a, b in spans)
    assert all(a[1] <= b[0] for a, b in zip(spans, spans[1:]))


@pytest.mark.parametrize(
    "content",
    [
        "head,relation,tail,head_aliases\nAda Voss,born in,Tarn,Voss|She\n",
        "\ufeffFacts\r\n\r\nTail;Head;Relation;Head Alias\r\nTarn; Ada Voss;born in;Voss|She\r\n;;",
        '"head"\t"relation"\t"tail"\theadAliases\tnote\nAda Voss\tborn in\tTarn\tVoss|She\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    (tmp_path / "facts.csv").write_bytes(content.encode())
    assert list(read_facts(tmp_path / "facts.csv", Report())) == [BORN]


@pytest.mark.parametrize(
    "content, message",
    [
        ("Ada,born in,Tarn\n", "no header with the columns 'head'.*Add a header row"),
        ("head,relation,tail,Tail\nAda,born in,Tarn,Tarn\n", "line 1: a column is named twice"),
        ("head,relation,tail\nVoss, Ada,born in,Tarn\n", "line 2: 4 cells"),
        ('head,relation,tail\n"Ada,born in,Tarn\nBen,born in,Tarn\n', "line 2: the quoting"),
    ],
)
def test_broken_tables(tmp_path, content, message):
    (tmp_path / "facts.csv").write_text(content)
    with pytest.raises(RknnError, match=message):
        list(read_facts(tmp_path / "facts.csv", Report()))


def test_a_label_in_another_letter_case_is_the_same(tmp_path):
    (tmp_path / "facts.csv").write_text("head,relation,tail\nA,born in,B\nC,Born  In,D\n")
    assert {row.relation for row in read_facts(tmp_path / "facts.csv", Report())} == {"born in"}
