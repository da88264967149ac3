import io
from pathlib import Path

import pytest
import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config_from_str

from spacy_rknn import RknnError
from spacy_rknn.annotations import store
from spacy_rknn.formats import read_corpus
from spacy_rknn.formats.docbin import write_docs
from spacy_rknn.training.corpus import read_examples
from spacy_rknn.training.presets import render_config

SAMPLE = Path(__file__).parents[2] / "assets/sample/annotated.jsonl"
EVENT_LAYERS = (store.EVENT_MENTIONS, store.EVENT_CLUSTERS, store.EVENT_PRONOUNS)


def corpus(path, count=30, without=()):
    docs = list(read_corpus(SAMPLE, "jsonl"))[:count]
    for doc in docs:
        for layer in without:
            layer.clear(doc)
    write_docs(docs, path)
    return path


def start(path, component="relations", preset="fast", **overrides):
    overrides = {key.replace("__", "."): value for key, value in overrides.items()}
    overrides |= {"paths.train": str(path), "paths.dev": str(path)}
    return init_nlp(load_config_from_str(render_config(component, preset), overrides=overrides))


@pytest.mark.parametrize(
    "overrides, steps",
    [
        ({"training__max_epochs": 2}, 60),
        ({"training__max_epochs": 2, "training__max_steps": 7}, 7),
        ({"training__max_epochs": 2, "training__max_steps": 999}, 60),
        ({"training__max_epochs": 9, "initialize__before_init__min_steps": 0}, 9),
        ({"training__max_epochs": 0, "training__max_steps": 999}, 999),
        ({"initialize__before_init__max_words": 1}, 1),
    ],
)
def test_the_schedule_ends_where_training_does(tmp_path, overrides, steps):
    training = start(corpus(tmp_path / "a.spacy"), **overrides).config.interpolate()["training"]
    assert training["max_steps"] == training["optimizer"]["learn_rate"]["total_steps"] == steps
    assert training["max_epochs"] == 0
    assert steps % training["eval_frequency"] <= steps // training["eval_frequency"]


def test_both_needs_gold_for_each_which_may_be_in_different_files(tmp_path):
    corpus(tmp_path / "relations.spacy", 3, without=EVENT_LAYERS)
    with pytest.raises(RknnError, match="trains event_pronoun_coref, but"):
        start(tmp_path, "both")
    corpus(tmp_path / "events.spacy", 3, without=[store.RELATIONS, store.ENTITIES])
    nlp = start(tmp_path, "both", training__max_steps=2, initialize__before_init__min_steps=0)
    train(nlp, stdout=io.StringIO())
    assert all(pipe.cfg["trained"] for _, pipe in nlp.pipeline)


def test_the_first_batch_may_teach_only_one_component(tmp_path):
    corpus(tmp_path / "relations.spacy", 1, without=EVENT_LAYERS)
    corpus(tmp_path / "events.spacy", 1, without=[store.RELATIONS, store.ENTITIES])
    nlp = start(tmp_path, "both", training__max_steps=1)
    train(nlp, stdout=io.StringIO())
    assert all(pipe.cfg["trained"] for _, pipe in nlp.pipeline)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["fast", "paper", "finetune"])
def test_a_preset_learns(tmp_path, preset):
    path = corpus(tmp_path / "a.spacy", 4)
    train(start(path, "both", preset), tmp_path, stdout=io.StringIO())
    nlp = spacy.load(tmp_path / "model-best")
    scores = nlp.evaluate(list(read_examples(nlp, path, "gold")))
    assert scores["rel_f"] > 0.6 and scores["event_trigger_f"] > 0.6, scores
