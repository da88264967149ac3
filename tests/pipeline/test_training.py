"""Training either component, in every way that spaCy offers."""

import subprocess
import sys
import time

import numpy as np
import pytest
import spacy
import srsly
import torch
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from thinc.api import Adam, Config, fix_random_seed
from thinc.compat import has_cupy_gpu

from spacy_rknn import RknnError
from tests import toy

SCORES = {toy.RELATIONS: "rel_f", toy.EVENTS: "event_pronoun_f"}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}
POOLING = {"pooling": {"@layers": "reduce_mean.v1"}}
TRANSFORMER_LISTENER = {"@architectures": "spacy-transformers.TransformerListener.v1", **POOLING}
SPANS = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 32, "stride": 24}


def reloaded(nlp, folder):
    nlp.to_disk(folder)
    return spacy.load(folder)


def results(nlp):
    return [toy.found(doc) for doc in nlp.pipe(text for text, _, _ in toy.STORIES)]


def test_stock_spacy_train_learns_alone_from_raw_text(component, tmp_path):
    train(toy.write_config(toy.pipeline(component), tmp_path), tmp_path)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"][SCORES[component]] == 1
    assert toy.has_learned(nlp, component)


def test_both_share_one_encoder_until_they_are_given_their_own(tmp_path):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": toy.CNN})
    for name in toy.COMPONENTS:
        toy.add(nlp, name, LISTENER)
    toy.train(nlp, 60)
    nlp = reloaded(nlp, tmp_path / "shared")
    assert all(toy.has_learned(nlp, name) for name in toy.COMPONENTS)
    with nlp.select_pipes(disable="tok2vec"), pytest.raises(RknnError, match="did not run"):
        nlp("Ben married Cleo.")
    for name in toy.COMPONENTS:
        nlp.replace_listeners("tok2vec", name, ["model.tok2vec"])
    nlp.remove_pipe("tok2vec")
    nlp = reloaded(nlp, tmp_path / "apart")
    assert all(toy.has_learned(nlp, name) for name in toy.COMPONENTS)


@pytest.mark.parametrize("kind", ["ours", "ours shared", "theirs", "theirs shared"])
def test_trains_over_a_transformer(component, kind, tiny_transformer, tmp_path):
    nlp = spacy.blank("en")
    ours = {"@architectures": "spacy-rknn.Encoder.v1", "name": tiny_transformer}
    theirs = {"name": tiny_transformer, "get_spans": SPANS, "tokenizer_config": {}}
    if kind == "ours shared":
        nlp.add_pipe("tok2vec", config={"model": ours})
    if kind == "theirs shared":
        model = {"@architectures": "spacy-transformers.TransformerModel.v3", **theirs}
        nlp.add_pipe("transformer", config={"model": model})
    own = {"@architectures": "spacy-transformers.Tok2VecTransformer.v3", **theirs, **POOLING}
    layers = {"ours": ours, "ours shared": LISTENER, "theirs": own}
    toy.add(nlp, component, layers.get(kind, TRANSFORMER_LISTENER))
    losses = toy.train(nlp, 12, toy.examples(nlp, [*toy.gold_docs(nlp), nlp.make_doc("")]))
    assert losses[-1][component] < losses[0][component]
    assert results(reloaded(nlp, tmp_path)) == results(nlp)


def test_a_frozen_encoder_and_ner_stay_as_they_were(component):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": toy.CNN})
    ner = nlp.add_pipe("ner", config={"model": {"tok2vec": LISTENER}})
    ner.add_label("PER")
    toy.add(nlp, component, LISTENER)
    data = toy.examples(nlp)
    nlp.initialize(lambda: data)
    frozen = ["tok2vec", "ner"]
    before = [nlp(eg.text, disable=[component]) for eg in data]
    optimizer = Adam(0.01)
    for _ in range(80):
        nlp.update(data, sgd=optimizer, exclude=frozen, annotates=frozen)
    for old, new in zip(before, nlp.pipe(eg.text for eg in data)):
        assert np.allclose(old.tensor, new.tensor, atol=1e-5)
        assert old.to_json()["ents"] == new.to_json()["ents"]
    assert toy.has_learned(nlp, component)


def test_a_batch_with_nothing_to_learn_still_lets_a_shared_encoder_step(component):
    nlp = spacy.blank("en")
    encoder = nlp.add_pipe("tok2vec", config={"model": toy.CNN}).model
    nlp.add_pipe("tagger", config={"model": {"tok2vec": LISTENER}}).add_label("N")
    toy.add(nlp, component, LISTENER)
    toy.train(nlp, 1)
    before = encoder.to_bytes()
    tagged = Example.from_dict(nlp.make_doc("no gold"), {"tags": ["N", "N"]})
    losses = nlp.update([tagged], sgd=Adam(0.01))
    assert losses[component] == 0
    assert encoder.to_bytes() != before


def test_gold_that_spacy_dropped_is_not_learned_as_nothing(component):
    nlp = toy.pipeline(component)
    toy.train(nlp, 1)
    stripped = DocBin().from_bytes(DocBin(docs=toy.gold_docs(nlp)).to_bytes()).get_docs(nlp.vocab)
    before = nlp.get_pipe(component).model.to_bytes()
    assert nlp.update(toy.examples(nlp, list(stripped)), sgd=Adam(0.01)) == {component: 0}
    assert nlp.get_pipe(component).model.to_bytes() == before


@pytest.mark.parametrize(
    "reader",
    [
        {"gold_preproc": True},
        {"max_length": 7},
        {"augmenter": {"@augmenters": "spacy.lower_case.v1", "level": 1.0}},
    ],
)
def test_a_reader_that_drops_all_gold_is_named(component, reader, tmp_path):
    nlp = toy.pipeline(component)
    docs = list(nlp.create_pipe("sentencizer").pipe(toy.gold_docs(nlp)))
    path = toy.write_config(nlp, tmp_path, docs)
    config = Config().from_disk(path, interpolate=False)
    config["corpora"]["train"].update(reader)
    config.to_disk(path)
    with pytest.raises(RknnError, match="store_user_data.*gold_preproc.*max_length.*augmenter"):
        train(path)


def test_changed_gold_is_learned_in_place_of_the_old(component):
    nlp = toy.pipeline(component)
    data = toy.examples(nlp)
    toy.train(nlp, 1, data)
    for eg in data:
        eg.reference.user_data.clear()
    assert nlp.update(data, sgd=False) == {component: 0}


def test_gold_with_other_tokens_is_aligned_by_characters(component):
    nlp = toy.pipeline(component)
    docs = toy.gold_docs(nlp)
    for doc in docs:
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[-2:])
    toy.train(nlp, 60, toy.examples(nlp, docs))
    assert toy.has_learned(nlp, component)


def test_an_example_of_two_texts_is_refused(component):
    nlp = toy.pipeline(component)
    toy.train(nlp, 1)
    reference = toy.gold_docs(nlp)[0]
    with pytest.raises(RknnError, match="differ in their text"):
        nlp.update([Example(Doc(nlp.vocab, words=[t.text for t in reference]), reference)])


def resumable_config(component, folder, steps):
    nlp = toy.pipeline(component)
    nlp.config["paths"]["resume"] = None
    nlp.config["initialize"]["after_init"] = {
        "@callbacks": "spacy-rknn.resume.v1",
        "path": "${paths.resume}",
    }
    path = toy.write_config(nlp, folder, max_steps=steps, eval_frequency=10, patience=0)
    config = Config().from_disk(path, interpolate=False)
    config["training"]["optimizer"]["learn_rate"] = {
        "@schedules": "spacy-rknn.warmup_linear.v1",
        "peak_rate": 0.02,
        "total_steps": "${training.max_steps}",
    }
    config.to_disk(path)
    return path


def steps_done(folder, component):
    return srsly.read_json(folder / component / "cfg")["steps"]


def test_a_stopped_run_goes_on_with_its_schedule(component, tmp_path, monkeypatch):
    path = resumable_config(component, tmp_path, 70)
    rates = []
    kind = type(toy.pipeline(component).get_pipe(component))
    finish_update = kind.finish_update

    def watch(self, optimizer):
        rates.append(optimizer.learn_rate)
        finish_update(self, optimizer)
        if len(rates) == 30:
            raise KeyboardInterrupt

    monkeypatch.setattr(kind, "finish_update", watch)
    with pytest.raises(KeyboardInterrupt):
        train(path, tmp_path / "first")
    train(path, tmp_path / "second", overrides={"paths.resume": str(tmp_path / "first/model-last")})
    assert len(rates) == 71
    assert np.allclose(np.diff(rates[10:]), rates[11] - rates[10])
    assert steps_done(tmp_path / "first/model-last", component) == 30
    assert toy.has_learned(spacy.load(tmp_path / "second/model-last"), component)


def train_command(*args):
    return [sys.executable, "-m", "spacy", "train", *map(str, args)]


@pytest.mark.slow
def test_a_killed_run_leaves_a_checkpoint_to_resume(component, tmp_path):
    path = resumable_config(component, tmp_path, 150)
    checkpoint = tmp_path / "first/model-last"
    command = train_command(path, "--output", checkpoint.parent)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (checkpoint.parent / "model-best/vocab").exists():
            time.sleep(0.01)
        process.kill()
    assert 0 < steps_done(checkpoint, component) < 150
    train(path, tmp_path / "second", overrides={"paths.resume": str(checkpoint)})
    assert steps_done(tmp_path / "second/model-last", component) == 151


@pytest.mark.skipif(not (has_cupy_gpu and torch.cuda.is_available()), reason="needs CUDA and CuPy")
@pytest.mark.parametrize("encoder", ["cnn", "transformer"])
def test_trained_on_a_gpu_it_answers_the_same_on_a_cpu(
    component, encoder, tiny_transformer, tmp_path
):
    transformer = {
        "@architectures": "spacy-rknn.Encoder.v1",
        "name": tiny_transformer,
        "freeze_embeddings": False,
    }
    nlp = toy.pipeline(component, toy.CNN if encoder == "cnn" else transformer)
    path = toy.write_config(nlp, tmp_path, max_steps=120, eval_frequency=120)
    subprocess.run(train_command(path, "--output", tmp_path, "--gpu-id", 0), check=True)
    program = (
        "import spacy, sys; from tests import toy; spacy.require_gpu();"
        "nlp = spacy.load(sys.argv[1]); assert nlp.pipeline[0][1].head.device.type == 'cuda';"
        "print([toy.found(doc) for doc in nlp.pipe(story[0] for story in toy.STORIES)])"
    )
    on_gpu = subprocess.check_output([sys.executable, "-c", program, tmp_path / "model-last"])
    on_cpu = spacy.load(tmp_path / "model-last")
    assert toy.has_learned(on_cpu, component)
    assert on_gpu.decode().strip() == str(results(on_cpu))
