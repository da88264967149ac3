import json
from importlib.resources import files

import pytest
from hypothesis import given
from jsonschema import Draft202012Validator
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_rknn import RknnError, from_json, to_json
from spacy_rknn.annotations import store
from spacy_rknn.export.jsonl import dumps
from spacy_rknn.formats.json_schema import json_schema
from tests.export.samples import annotated, documents, nlp, stored, story

SCHEMA = json.loads((files("spacy_rknn.formats") / "record.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)


def test_the_published_schema_is_current_and_rejects_bad_records():
    Draft202012Validator.check_schema(SCHEMA)
    assert json_schema() == SCHEMA, "run: python -m spacy_rknn.formats.json_schema"
    record = to_json(story())
    VALIDATOR.validate(record)
    assert record.keys() <= SCHEMA["properties"].keys()
    record["relations"][0]["score"] = 2
    assert not VALIDATOR.is_valid(record)


def test_a_relation_can_be_read_on_its_own():
    assert to_json(story())["relations"][1] == {
        "head": 2,
        "head_text": "Orbix",
        "label": "owned by",
        "tail": 0,
        "tail_text": "Ada Quill",
        "directed": True,
        "score": 0.625,
        "evidence": [{"start": 29, "end": 46, "text": "Quill sold Orbix."}],
    }


@given(documents())
def test_any_doc_comes_back_equal(doc):
    record = to_json(doc)
    VALIDATOR.validate(record)
    (line,) = dumps(record).splitlines()
    assert json.loads(line) == record
    back = from_json(json.loads(line), nlp)
    assert back.text == doc.text
    assert stored(back) == stored(doc)
    for before, after in zip(doc._.entity_clusters or (), back._.entity_clusters or ()):
        assert [m.text for m in after.mentions] == [m.text for m in before.mentions]


@pytest.mark.parametrize("target", [nlp, nlp.vocab, Vocab()], ids=["nlp", "vocab", "bare vocab"])
def test_the_attributes_are_usable(target):
    doc = from_json(to_json(story()), target)
    assert doc.vocab is getattr(target, "vocab", target)
    assert repr(doc._.relations) == repr(story()._.relations)
    assert doc._.event_pronouns[0].clause.text == "Quill sold Orbix"
    assert [span.text for span in doc.spans["event_clusters_1"]] == ["sold", "This"]


def test_never_annotated_differs_from_none_found():
    bare, empty = to_json(nlp("Hello")), to_json(annotated("Hello", []))
    assert (bare["entities"], bare["relations"], bare["annotation"]) == (None, None, {})
    assert (empty["entities"], empty["relations"]) == ([], [])
    assert not any(key.startswith("event") for key in empty)
    assert from_json(bare, nlp)._.relations is None
    assert from_json(empty, nlp)._.relations == []


@pytest.mark.parametrize("id", [None, 0, 7, "007", ""])
def test_ids_keep_their_type(id):
    assert from_json(to_json(annotated("Hi", [], id=id)), nlp).user_data.get("id") == id


def test_sentences_are_kept():
    doc = Doc(nlp.vocab, words=["One", "two", "three"], sent_starts=[True, False, True])
    assert [s.text for s in from_json(to_json(doc), nlp).sents] == ["One two", "three"]


def test_relations_keep_entities_that_the_doc_has_replaced():
    doc = story()
    store.ENTITIES.write(doc, store.ENTITIES.read(doc)[:1])
    record = to_json(doc)
    assert (len(record["entities"]), len(record["entity_clusters"])) == (3, 1)
    assert stored(from_json(record, nlp)) == stored(doc)


def test_relations_under_another_name():
    record = to_json(story())
    doc = from_json(record, nlp, extension="exported_facts")
    assert (len(doc._.exported_facts), doc._.relations) == (2, None)
    Doc.remove_extension("exported_facts")
    assert to_json(doc, "exported_facts") == record
    with pytest.raises(RknnError, match="Pass extension='exported_facts'"):
        to_json(doc)


def test_a_record_needs_only_offsets_and_labels():
    record = {
        "text": "IL-2/IL-4",
        "entities": [{"label": "GENE", "mentions": [{"start": a, "end": a + 4}]} for a in (0, 5)],
        "relations": [{"head": 0, "tail": 1, "label": "binds"}],
    }
    doc = from_json(record, nlp)
    (relation,) = doc._.relations
    assert (relation.head.text, relation.tail.label, relation.score) == ("IL-2", "GENE", 1.0)
    assert [(m.text, m.label_) for m in relation.tail.mentions] == [("IL-4", "GENE")]
    assert not store.RELATIONS.is_predicted(doc)


@pytest.mark.parametrize(
    "path, value, message",
    [
        (["version"], 2, "Upgrade spacy-rknn"),
        (["text"], None, "field text"),
        (["text"], " " + story().text, r"entities\[0\].mentions\[0\]: characters 0 to 9 hold"),
        (["entities"], None, r"relations\[0\].head: there is no entity 0"),
        (["entities", 1, "i"], 2, r"entities\[1\].i"),
        (["entities", 0, "mentions"], [], r"entities\[0\].mentions"),
        (["entities", 0, "mentions", 0, "end"], 999, "not a range within"),
        (["entities", 0, "mentions", 0, "start"], -1, r"mentions\[0\].start"),
        (["relations", 0, "head"], 2, "entity 2 is 'Orbix', but head_text says 'Ada Quill'"),
        (["relations", 0, "tail"], True, r"relations\[0\].tail"),
        (["relations", 0, "score"], float("nan"), r"relations\[0\].score"),
        (["relations", 0, "label"], "", r"relations\[0\].label"),
        (["event_clusters", 0], [{"start": 0, "end": 3}], r"event_clusters\[0\]"),
        (["event_pronouns", 0, "clause"], {"start": 3, "end": 3}, r"event_pronouns\[0\].clause"),
        (["annotation", "relations", "regions"], [[5, 2]], "annotation.relations.regions"),
    ],
)
def test_bad_data_names_the_record_and_the_field(path, value, message):
    record = place = to_json(story())
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    with pytest.raises(RknnError, match=f"The record 'story'.*{message}"):
        from_json(record, nlp)


def test_wrong_arguments_are_named():
    with pytest.raises(RknnError, match="should be an object"):
        from_json('{"text": "unparsed"}', nlp)
    with pytest.raises(RknnError, match="a pipeline or a Vocab"):
        from_json({"text": "Hi"}, "en")
    with pytest.raises(RknnError, match="slice_doc"):
        to_json(story()[:3])
