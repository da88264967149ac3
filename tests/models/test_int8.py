import pickle
import subprocess
import sys

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import Adam

from spacy_rknn import to_json
from spacy_rknn.models import bundle, encoder_shim
from spacy_rknn.models.encoder import build_encoder
from spacy_rknn.models.runtime import architecture_id
from spacy_rknn.nn.int8 import Int8Linear

TEXT = "Ingrid Halvorsen was born in Bergen in 1961. She founded Fjord Foods, which makes soup. "
DOC = spacy.blank("en")(TEXT)


def make(name="bundled:relations", **settings):
    return build_encoder(name, **settings).initialize()


def vectors(encoder):
    return encoder.predict([DOC])[0]


def error(fast, full):
    return np.linalg.norm(fast - full) / np.linalg.norm(full)


@pytest.fixture(scope="module")
def fast():
    return vectors(make())


@pytest.fixture(scope="module")
def full():
    return vectors(make(int8=False))


@pytest.fixture
def small_encoder(tmp_path, monkeypatch):
    """Makes the folder of a one-layer encoder with random weights, which counts as wide enough."""
    import tokenizers
    import transformers

    def save(kind):
        spec = bundle.read_description("encoder")
        tokenizer = tokenizers.Tokenizer.from_str(spec["tokenizer"])
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path)
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=tokenizer.get_vocab_size(), **sizes
        )
        transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
        return str(tmp_path)

    monkeypatch.setattr(encoder_shim, "SMALLEST_INT8_WIDTH", 32)
    return save


def test_the_bundled_graph_is_that_of_the_bundled_encoder():
    assert bundle.read_graph(architecture_id(bundle.read_description("encoder")["config"]))


def test_int8_is_the_default_and_is_close_to_full_precision(fast, full):
    assert 0 < error(fast, full) < 0.2


@given(st.integers(0, 1000), st.floats(1e-6, 1e6))
def test_two_products_of_a_byte_and_a_weight_fit_16_bits(seed, size):
    weight = size * torch.randn(5, 8, generator=torch.Generator().manual_seed(seed))
    codes, scales = Int8Linear.convert(weight).values()
    assert 2 * 255 * codes.int().abs().max() < 2**15
    assert ((codes * scales - weight.T).abs() <= 0.501 * scales).all()


def test_prediction_follows_a_training_step_a_load_and_a_copy(fast):
    encoder, other = make(), make()
    assert (vectors(encoder) == vectors(other)).all()
    (output,), backprop = encoder.begin_update([DOC])
    backprop([output])
    encoder.finish_update(Adam(0.01))
    trained = vectors(encoder)
    encoder.shims[0].int8 = False
    assert 2 * error(trained, vectors(encoder)) < error(fast, vectors(encoder))
    assert (vectors(other.from_bytes(encoder.to_bytes())) == trained).all()
    assert (vectors(pickle.loads(pickle.dumps(other))) == trained).all()


def test_threads_change_no_result():
    nlp = spacy.blank("en")
    nlp.add_pipe("rknn_relations", config={"model": {"tok2vec": {"window": 32, "overlap": 8}}})
    texts, before = [TEXT * 3, TEXT[7:], "", TEXT[45:]], torch.get_num_threads()
    results = []
    try:
        for count in (1, 3):
            torch.set_num_threads(count)
            results += [
                [to_json(doc) for doc in docs] for docs in (map(nlp, texts), nlp.pipe(texts))
            ]
    finally:
        torch.set_num_threads(before)
    assert results[0][0]["relations"] and all(result == results[0] for result in results)


def test_the_first_result_needs_no_exporter_no_transformer_code_and_no_telemetry():
    program = (
        "import os, sys, spacy; os.environ.pop('ORT_DISABLE_TELEMETRY', None);"
        "nlp = spacy.blank('en'); nlp.add_pipe('rknn_relations'); nlp('Ada lives in Oslo.');"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], *sys.modules)"
    )
    disabled, *modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert disabled == "1" and "onnxruntime" in modules
    assert not {"onnx", "onnxscript", "transformers.models.bert.modeling_bert"} & set(modules)


@pytest.mark.parametrize(
    "kind", ["bert", *(pytest.param(k, marks=pytest.mark.slow) for k in ("roberta", "distilbert"))]
)
def test_another_encoder_is_exported_once_and_saved_with_its_graph(
    kind, small_encoder, monkeypatch
):
    folder = small_encoder(kind)
    encoder = make(folder)
    fast = vectors(encoder)
    assert 0 < error(fast, vectors(make(folder, int8=False))) < 0.1
    monkeypatch.delattr("spacy_rknn.models.export.export_graph")
    assert (vectors(build_encoder(folder).from_bytes(encoder.to_bytes())) == fast).all()


def test_an_encoder_that_cannot_be_exported_runs_in_full_precision(
    small_encoder, monkeypatch, caplog
):
    def refuse(*args, **kwargs):
        raise RuntimeError("no such operator")

    monkeypatch.setattr(torch.onnx, "export", refuse)
    folder = small_encoder("bert")
    encoder = make(folder)
    assert (vectors(encoder) == vectors(make(folder, int8=False))).all()
    assert encoder.to_bytes() and caplog.text.count("no such operator") == 1
