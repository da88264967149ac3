"""Both components on the bundled weights, over the texts and Docs that users really have."""

import gc
import json
import pickle
import subprocess
import sys
import textwrap

import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

import spacy_rknn
from tests import toy

TEXT = (
    "Ingrid Halvorsen was born in Bergen, Norway, in 1961. She founded Nordvik Marine, a "
    "shipbuilder based in Oslo. Halvorsen's first yard closed in May. This cost 400 jobs. \"We "
    'will rebuild," Halvorsen said.'
)
AWKWARD = [
    "",
    " \n\t ",
    "Hi",
    "nothing here has a name",
    "Ada Lovelace slept.",
    "🎉 Zoë Ångström 👩‍👩‍👧 moved to São Paulo. \ufeff\u200b That helped. \x00",
    "See https://example.org/" + "a1/" * 1700 + " in Paris.",
    "[SEP] [CLS] <s> — – ... !!! ???",
    "Ann Lee met Bo Park in Rome and it rained and " * 300,
]


def stored(doc):
    return spacy_rknn.to_json(doc)


@pytest.fixture(scope="module")
def doc(bundled):
    return bundled(TEXT)


def test_it_works_at_once(doc):
    assert ("Ingrid Halvorsen", "place of birth", "Bergen") in toy.triples(doc)
    assert ("Nordvik Marine", "founded by", "Ingrid Halvorsen") in toy.triples(doc)
    assert toy.found(doc)[2] == [("This", "closed")]
    assert all(0 < r.score <= 1 and r.evidence for r in doc._.relations)
    assert all(doc._.entity_clusters[r.head.i] == r.head for r in doc._.relations)


def test_it_leaves_nothing_else_on_the_doc(doc):
    assert not doc.has_annotation("SENT_START") and not doc.ents and doc.tensor.size == 0
    srsly.json_dumps(list(doc.user_data.values()))


def test_awkward_texts_harm_neither_themselves_nor_their_neighbours(bundled, doc):
    docs = list(bundled.pipe([*AWKWARD, TEXT]))
    assert stored(docs[-1]) == stored(doc)
    assert docs[0]._.relations == docs[1]._.entity_clusters == docs[1]._.event_pronouns == []
    assert docs[-2]._.entity_clusters and all(d._.relations is not None for d in docs)
    assert max(m.end for e in docs[-2]._.entity_clusters for m in e.mentions) > 3200


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*TEXT.split(), "\n\n", "–", "“"]) | st.text(max_size=4)))
def test_any_text_gives_real_spans(bundled, words):
    doc = bundled(" ".join(words))
    assert all(m.text.strip() for e in doc._.entity_clusters for m in e.mentions)
    assert all(r.head.i != r.tail.i for r in doc._.relations)
    assert all(p.antecedent.start < p.pronoun.start for p in doc._.event_pronouns)


@pytest.mark.parametrize("batch_size", [1, 2, 1000])
def test_the_batch_changes_nothing(bundled, batch_size):
    texts = [TEXT, "Ada Lovelace was born in London.", TEXT[54:], ""]
    piped = [stored(doc) for doc in bundled.pipe(texts, batch_size=batch_size)]
    assert piped == [stored(bundled(text)) for text in texts]


@pytest.mark.parametrize(
    "text",
    [
        TEXT + "\n",
        "\n" + TEXT.replace(". ", ".\r\n"),
        textwrap.fill(TEXT, 30),
        textwrap.fill(TEXT, 24).replace("\n", "\r\n"),
        TEXT.replace(" ", "  "),
        TEXT.replace(" ", "\xa0", 3),
        TEXT.replace("'", "’").replace('"We', "“We").replace('"', "”"),
    ],
)
def test_spacing_and_quotes_change_nothing(bundled, doc, text):
    assert toy.found(bundled(text)) == toy.found(doc)


def test_results_survive_every_way_of_saving_a_doc(bundled, doc):
    vocab = spacy.blank("en").vocab
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    copies = [
        Doc(vocab).from_bytes(doc.to_bytes()),
        *DocBin(store_user_data=True).from_bytes(data).get_docs(vocab),
        pickle.loads(pickle.dumps(doc)),
        spacy_rknn.from_json(json.loads(json.dumps(stored(doc))), bundled),
        doc.copy(),
    ]
    assert [stored(copy) for copy in copies] == [stored(doc)] * len(copies)


@pytest.mark.parametrize("when", ["before", "after"])
def test_merging_tokens_changes_nothing(bundled, doc, when):
    other = bundled.make_doc(TEXT) if when == "before" else bundled(TEXT)
    with other.retokenize() as retokenizer:
        for span in (other[:2], other[14:16]):
            retokenizer.merge(span)
    assert other[13].text == "Nordvik Marine"
    assert toy.found(bundled(other) if when == "before" else other) == toy.found(doc)


def test_parts_and_unions_of_docs_have_no_stale_results(doc):
    with pytest.warns(UserWarning, match="W101"):
        union = Doc.from_docs([doc, doc])
    for other in (doc[12:].as_doc(copy_user_data=True), union):
        assert other._.relations is other._.entity_clusters is other._.event_pronouns is None


def test_results_outlive_their_docs(bundled):
    kept = [(d._.relations[0], d._.event_pronouns[0]) for d in bundled.pipe([TEXT] * 2)]
    gc.collect()
    assert all(r.head.mentions[0].text in TEXT and p.pronoun.text == "This" for r, p in kept)


def test_a_second_run_doubles_nothing(bundled, doc):
    again = bundled(bundled(TEXT))
    assert stored(again) == stored(doc) and again.spans.keys() == doc.spans.keys()


def test_two_instances_share_a_pipeline(component, bundled, doc):
    nlp = spacy.blank("en", vocab=bundled.vocab)
    nlp.add_pipe(component, source=bundled)
    nlp.add_pipe(component, name="second")
    once = bundled.get_pipe(component)(bundled.make_doc(TEXT))
    assert stored(nlp(TEXT)) == stored(once)


def test_memory_zones_free_the_strings_that_it_met(bundled, doc):
    sizes = []
    for name in ("Qwexl", "Zubrik", "Qwexl"):
        with bundled.memory_zone():
            names = toy.found(bundled(TEXT.replace("Halvorsen", name)))[1]
        assert f"Ingrid {name}" in names
        sizes.append(len(bundled.vocab.strings))
    assert len(set(sizes)) == 1


def run(program, *args, cwd):
    (cwd / "program.py").write_text(textwrap.dedent(program))
    command = [sys.executable, "program.py", *map(str, args)]
    return subprocess.run(command, cwd=cwd, check=True, timeout=200, stdout=subprocess.PIPE).stdout


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_worker_processes_agree_and_do_not_hang(method, tmp_path):
    program = """
        import multiprocessing, sys, spacy, spacy_rknn, torch
        if __name__ == "__main__":
            multiprocessing.set_start_method(sys.argv[1])
            torch.set_num_threads(2)
            nlp = spacy.blank("en")
            nlp.add_pipe("rknn_relations"), nlp.add_pipe("event_pronoun_coref")
            texts = [sys.argv[2][i:] for i in (0, 7, 54, 58)]
            alone = [spacy_rknn.to_json(doc) for doc in nlp.pipe(texts)]
            torch.ones(500, 500) @ torch.ones(500, 500)
            docs = nlp.pipe(texts, n_process=2, batch_size=1)
            print(alone == [spacy_rknn.to_json(doc) for doc in docs], bool(alone[0]["relations"]))
    """
    assert run(program, method, TEXT, cwd=tmp_path).split() == [b"True", b"True"]


def test_other_pipelines_pay_nothing_and_stored_docs_open_without_a_model(doc, tmp_path):
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "docs.spacy")
    program = """
        import sys, spacy
        from spacy.tokens import Doc, DocBin
        nlp = spacy.blank("en")
        ours = ["relations", "entity_clusters", "event_mentions", "annotation_coverage"]
        heavy = ["spacy_rknn.pipeline", "spacy_rknn.nn", "onnxruntime", "rdflib", "distributed"]
        assert "spacy_rknn.factories" in sys.modules
        assert not any(map(Doc.has_extension, ours)) and not sys.modules.keys() & heavy
        import spacy_rknn
        spacy_rknn.register()
        (doc,) = DocBin(store_user_data=True).from_disk("docs.spacy").get_docs(nlp.vocab)
        print(doc._.relations, doc._.event_pronouns)
    """
    expected = f"{doc._.relations} {doc._.event_pronouns}"
    assert run(program, cwd=tmp_path).decode().strip() == expected
