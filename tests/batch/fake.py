"""A pipeline with no weights. Words in a text make it fail, die or wait."""

import json
import os
import time
from pathlib import Path

import pytest
import spacy
from spacy.language import Language

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Fact, Graph, Mention, PronounLink, make_entity
from spacy_rknn.batch.chunks import _pipeline

GATE = "FAKE_GATE"


class Relations:
    """Joins each capitalised word to the next."""

    threshold = 0.5

    def __call__(self, doc):
        misbehave(doc.text)
        names = [Mention(t.idx, t.idx + len(t), "PER") for t in doc if t.is_title]
        entities = tuple(make_entity(doc.text, [name]) for name in names)
        facts = [Fact(i, i + 1, "knows", score=0.75) for i in range(len(names) - 1)]
        graph = Graph(entities, tuple(fact for fact in facts if fact.score >= self.threshold))
        store.ENTITIES.write(doc, entities, predicted=True)
        store.RELATIONS.write(doc, graph, predicted=True)
        return doc


class Events:
    def __call__(self, doc):
        first = (0, len(doc[0])) if len(doc) else None
        links = [PronounLink((t.idx, t.idx + 2), first, first) for t in doc if t.text == "it"]
        store.EVENT_PRONOUNS.write(doc, tuple(links), predicted=True)
        return doc


@Language.factory("fake_relations", default_score_weights={"rel_f": 1.0})
def make_relations(nlp, name):
    if GATE in os.environ:
        with open(f"{os.environ[GATE]}.loads", "a") as file:
            print(os.getpid(), file=file)
    return Relations()


@Language.factory("fake_events", default_score_weights={"event_pronoun_f": 1.0})
def make_events(nlp, name):
    return Events()


def misbehave(text):
    gate = Path(os.environ.get(GATE, "no gate"))
    if "FAIL" in text:
        raise ValueError("no\ngood")
    if "DIE" in text:
        os._exit(9)
    if "STOP" in text and gate.exists():
        raise KeyboardInterrupt
    if "WAIT" in text and gate.exists():
        Path(f"{gate}.pid").write_text(f"{os.getpid()}\n")
        wait_until(lambda: not gate.exists())


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def write_texts(path, count, **special):
    """`count` records; `d7="FAIL"` adds a word to the one with that id."""
    records = [
        {"id": f"d{i}", "text": f"Ada met Bo{'b' * (i % 7)} on day {i}. {special.get(f'd{i}', '')}"}
        for i in range(count)
    ]
    Path(path).write_text("".join(f"{json.dumps(record)}\n" for record in records))


def read_ids(text):
    return [json.loads(line)["id"] for line in text.splitlines()]


@pytest.fixture(name="gate")
def fake_installed(tmp_path, monkeypatch):
    """Work beside a saved pipeline `fake`, which new processes can load. Returns the gate."""
    monkeypatch.chdir(tmp_path)
    info = tmp_path / "site" / "fake_factories-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: fake-factories\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[spacy_factories]\nfake_relations = tests.batch.fake:make_relations\n"
    )
    nlp = spacy.blank("xx")
    nlp.add_pipe("fake_relations")
    nlp.add_pipe("fake_events")
    nlp.to_disk("fake")
    monkeypatch.syspath_prepend(info.parent)
    roots = [str(info.parent), str(Path(__file__).parents[2])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(roots))
    monkeypatch.setenv(GATE, str(tmp_path / "gate"))
    _pipeline.cache_clear()
    return tmp_path / "gate"
