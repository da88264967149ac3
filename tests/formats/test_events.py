"""CoNLL-U, ECB+, TBF and MAVEN-ERE."""

import pytest

from spacy_rknn import RknnError
from spacy_rknn.annotations import store

from .helpers import (
    CONLLU,
    ECB,
    ECB_TABLE,
    MAVEN,
    TBF,
    TBF_TEXT,
    clusters,
    entities,
    events,
    skipped,
    tabs,
)


def test_conllu_text_and_syntax(read):
    (doc,) = read("conllu")
    assert (doc.user_data["id"], doc.text) == ("mill", "The mill shut.\n\nThat's sad It hurt it")
    assert [sentence[0].text for sentence in doc.sents] == ["The", "That", "It"]
    assert [token.text for token in doc[5:7]] == ["That", "'s"]
    mill = doc[1]
    assert (mill.pos_, mill.tag_, str(mill.morph)) == ("NOUN", "NN", "Number=Sing")
    assert (mill.dep_, mill.head.text, doc[6].head.text) == ("nsubj", "shut", "sad")


def test_conllu_events_pronouns_and_entities(read):
    (doc,) = read("conllu")
    assert clusters(doc) == [["shut", "That", "It"]]
    assert [span.label_ for span in doc._.event_mentions] == ["abstract", "pronoun", "pronoun"]
    assert [(p.pronoun.text, p.antecedent.text, p.clause.text) for p in doc._.event_pronouns] == [
        ("That", "shut", "The mill shut"),
        ("It", "shut", "The mill shut"),
    ]
    assert entities(doc) == [["The mill", "it"]]
    assert doc._.relations is None
    layers = (store.EVENT_MENTIONS, store.EVENT_CLUSTERS, store.EVENT_PRONOUNS)
    assert [layer.coverage(doc).complete for layer in layers] == [False, False, True]


def test_a_copular_clause_is_an_event_and_a_forward_pronoun_has_no_link(read):
    content = tabs("""
# global.Entity = eid-etype
1 | It | _ | PRON | _ | _ | 2 | nsubj | _ | Entity=(e1-abstract)
2 | shows | _ | VERB | _ | _ | 0 | root | _ | _
3 | Mira | _ | PROPN | _ | _ | 5 | nsubj | _ | Entity=(e1-abstract
4 | is | _ | AUX | _ | _ | 5 | cop | _ | _
5 | ill | _ | ADJ | _ | _ | 2 | ccomp | _ | Entity=e1)
""")
    (doc,) = read("conllu", content)
    assert clusters(doc) == [["It", "ill"]]
    assert doc._.event_pronouns == []


def test_corefud_contractions_empty_nodes_and_gaps(read, report):
    content = tabs("""
# global.Entity = eid-etype-head
# newdoc id = one
1 | Weg | _ | NOUN | _ | _ | 0 | root | _ | Entity=(e1[1/2]-place-1)
1.1 | er | _ | PRON | _ | _ | _ | _ | _ | Entity=(e1-place-1)
2-3 | zum | _ | _ | _ | _ | _ | _ | _ | _
2 | zu | _ | ADP | _ | _ | 4 | case | _ | _
3 | dem | _ | DET | _ | _ | 4 | det | _ | Entity=(e2-place-2
4 | See | _ | NOUN | _ | _ | 1 | nmod | _ | Entity=e2)(e1[2/2]-place-1)

# newdoc id = two
1 | Ja | _ | _ | _ | _ | _ | _ | _ | _

1 | Gut | _ | _ | _ | _ | _ | _ | _ | _
""")
    one, two = read("conllu", content, lang="de")
    assert [token.text for token in one] == ["Weg", "zum", "See"]
    assert entities(one) == [["Weg zum See"], ["zum See"]]
    assert skipped(report) == {("mentions", "an empty node, with no text"): 1}
    assert [sentence.text for sentence in two.sents] == ["Ja", "Gut"]
    assert two._.event_pronouns == []


def test_a_treebank_without_coreference_is_unannotated(read):
    (doc,) = read("conllu", "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n")
    assert (doc._.event_pronouns, doc._.entity_clusters) == (None, None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Entity=2)", "_", "line 3: mention 2 opens, but never closes"),
        ("Entity=2)", "Entity=2)7)", "line 4: mention 7 closes"),
        ("Entity=2)", "Entity=2", "line 4: cannot read the brackets"),
        ("2\tdet", "9\tdet", "line 3: the head 9 is not in the sentence"),
        ("Sing\t3", "Sing\t1", "line 4: .* cycle"),
        ("\tNOUN", "\tNN", "line 4: 'NN' is not a universal"),
        ("\tNOUN", "", "line 4: expected CoNLL-U's ten"),
        ("\n\n1\tIt", "\n1\tIt", "line 13: expected word 4"),
        ("1-2", "1-9", "line 9: 1-9 is not a range"),
    ],
)
def test_bad_conllu_names_the_line(old, new, message, read):
    with pytest.raises(RknnError, match=rf"a\.conllu, {message}"):
        read("conllu", CONLLU.replace(old, new))


def test_ecb_keeps_the_validated_sentences(read, report):
    (doc,) = read("ecb")
    assert doc.user_data["id"] == "3_1ecbplus"
    assert events(doc) == ["Fire", "broke out", "blaze"]
    assert clusters(doc) == [["Fire", "blaze"]]
    regions = store.EVENT_MENTIONS.coverage(doc).regions
    assert [doc.text[a:b] for a, b in regions] == [s.text for s in doc.sents][1:]
    assert doc._.event_pronouns is None
    assert report.totals()["event mentions"] == (4, 3, 1)


def test_the_ecb_table_by_option_and_as_a_spreadsheet_saves_it(read, tmp_path):
    table = 'Validated;;\r\n\r\nsentence number;FILE;Topic\r\n1;"1ecbplus";3\r\n;;\r\n'
    (doc,) = read("ecb", files={"mine.csv": table}, sentences=tmp_path / "mine.csv")
    assert events(doc) == ["Fire", "broke out"]
    with pytest.raises(RknnError, match=r"bad\.csv, line 2"):
        bad = {"bad.csv": ECB_TABLE.replace("3,", "n/a,", 1)}
        read("ecb", files=bad, sentences=tmp_path / "bad.csv")
    with pytest.raises(RknnError, match=r"cannot find .*gone\.csv"):
        read("ecb", sentences=tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("format", "content", "message"),
    [
        ("ecb", ECB.replace('anchor t_id="2"', 'anchor t_id="9"'), "line 10: t_id 9"),
        ("ecb", ECB.replace('source m_id="2"', 'source m_id="9"'), "line 17: m_id 9"),
        ("tbf", TBF.replace("E1,E2", "E1,E9"), "line 5: no mention has the id E9"),
        ("tbf", TBF.replace("\tE2\t", "\tE1\t"), "line 3: the id E1 is used twice"),
        ("tbf", TBF.replace("29,36", "t7"), "line 3: 't7' is neither"),
        ("tbf", TBF.replace("29,36", "25,32"), "line 3, column 4: the offsets 25 to 32"),
        ("tbf", TBF.replace("#EndOfDocument", ""), "line 1: .* no #EndOfDocument"),
        ("tbf", TBF.replace("mill.01", "lost"), "line 1: .*--texts"),
        ("maven-ere", MAVEN | {"tokens": [["a"] * 5] * 2}, "line 1, .* holds 'a', not 'closure'"),
    ],
)
def test_bad_event_files_name_the_line(format, content, message, read):
    with pytest.raises(RknnError, match=rf"a\.\w+, {message}"):
        read(format, content)


@pytest.mark.parametrize("span", ["29,36", "t7"])
def test_tbf_by_characters_or_tokens(span, read, report):
    table = "token_id\ttoken_str\ttkn_begin\ttkn_end\nt7\tclosure\t29\t35\n"
    (doc,) = read("tbf", TBF.replace("29,36", span), {"mill.01.tab": table})
    assert events(doc) == ["shut the mill down", "closure", "hurt"]
    assert clusters(doc) == [["shut the mill down", "closure"]]
    assert doc._.event_pronouns is None
    assert skipped(report) == {("event relations", "not coreference"): 1}


def test_tbf_texts_in_another_folder(read, tmp_path):
    (tmp_path / "source" / "news").mkdir(parents=True)
    files = {"source/news/far.xml": TBF_TEXT}
    (doc,) = read("tbf", TBF.replace("mill.01", "far"), files, texts=tmp_path / "source")
    assert doc.text == TBF_TEXT


def test_a_trigger_tagged_twice_lies_in_one_cluster(read):
    more = "gold\tmill.01\tE4\t29,36\tclosure\tLife_Injure\tActual\n@Coreference\tC2\tE3,E4\n#End"
    (doc,) = read("tbf", TBF.replace("#End", more))
    assert events(doc) == ["shut the mill down", "closure", "hurt"]
    assert clusters(doc) == [["shut the mill down", "closure"]]


def test_maven_uses_the_sentences_as_written(read):
    (doc,) = read("maven-ere")
    assert [sentence.text for sentence in doc.sents] == MAVEN["sentences"]
    assert events(doc) == ["shut", "closure", "hurt"]
    assert clusters(doc) == [["shut", "closure"]]
    assert doc._.event_pronouns is None


def test_maven_falls_back_on_tokens_and_leaves_hidden_clusters_unannotated(read):
    hidden = {"events": None, "event_mentions": MAVEN["events"][1]["mention"]}
    (doc,) = read("maven-ere", MAVEN | hidden | {"sentences": ["Other words."]})
    assert doc.text == "norvik `` shut '' it . the closure hurt ."
    assert (events(doc), doc._.event_clusters) == (["hurt"], None)
