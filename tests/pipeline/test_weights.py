"""Where a component's weights come from, and what happens when they cannot."""

import pickle
from importlib.metadata import distribution

import pytest
import spacy
import srsly

from spacy_rknn import RknnError
from spacy_rknn.models import bundle
from tests import toy

TEXT = "Ada Voss was born in Leeds. She resigned in May. This shocked everyone."


def added(component, lang="en"):
    nlp = spacy.blank(lang)
    return nlp, nlp.add_pipe(component)


def expected(bundled, component):
    return toy.found(bundled.get_pipe(component)(bundled.make_doc(TEXT)))


def test_bundled_weights_load_late_and_are_saved_even_before_use(component, bundled, tmp_path):
    nlp, pipe = added(component)
    nlp.initialize()
    assert pipe.head.network is None and 0 < pipe.threshold < 1
    nlp.to_disk(tmp_path)
    assert str(bundle.FOLDER) not in (tmp_path / "config.cfg").read_text()
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(bundle, "read_head")
        patch.delattr(bundle, "read_encoder")
        assert toy.found(spacy.load(tmp_path)(TEXT)) == expected(bundled, component)


def test_a_pipeline_can_be_pickled(bundled):
    assert toy.found(pickle.loads(pickle.dumps(bundled))(TEXT)) == toy.found(bundled(TEXT))


def test_another_architecture_never_predicts_from_random_weights(component, tmp_path):
    nlp = toy.pipeline(component)
    for step in (lambda: None, nlp.initialize, lambda: toy.train(nlp, 0)):
        step()
        nlp.to_disk(tmp_path)
        for pipeline in (nlp, spacy.load(tmp_path)):
            with pytest.raises(RknnError, match="is not trained"):
                pipeline(TEXT)


def test_training_starts_from_the_bundled_weights_unless_told_not_to(component):
    losses = {}
    for start_from in (None, "scratch"):
        nlp, _ = added(component)
        nlp.config["initialize"]["components"][component] = {"start_from": start_from}
        losses[start_from] = toy.train(nlp, 1)[0][component]
    assert losses[None] < losses["scratch"]


@pytest.mark.parametrize(("start_from", "message"), [("bundled", "do not fit"), ("x", "must be")])
def test_an_impossible_start_is_refused(component, start_from, message):
    nlp = toy.pipeline(component)
    with pytest.raises(RknnError, match=message):
        nlp.get_pipe(component).initialize(lambda: toy.examples(nlp), start_from=start_from)


def test_the_bundled_weights_refuse_another_language_by_name(component):
    with pytest.raises(RknnError, match="English.*'de'"):
        added(component, "de")[0]("Ada wohnt in Bonn.")


@pytest.mark.parametrize("file", ["model", "cfg"])
@pytest.mark.parametrize("damage", ["missing", "empty", "cut"])
def test_a_damaged_folder_is_named(component, file, damage, tmp_path):
    nlp = toy.pipeline(component)
    toy.train(nlp, 1)
    nlp.to_disk(tmp_path)
    path = tmp_path / component / file
    data = path.read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(data[: len(data) // 2 if damage == "cut" else 0])
    with pytest.raises(RknnError, match=f"{tmp_path.name}.*damaged"):
        spacy.load(tmp_path)


def test_a_later_format_asks_for_an_upgrade(component, tmp_path):
    nlp = toy.pipeline(component)
    toy.train(nlp, 1)
    nlp.to_disk(tmp_path)
    cfg = tmp_path / component / "cfg"
    srsly.write_json(cfg, srsly.read_json(cfg) | {"version": 99})
    with pytest.raises(RknnError, match="Upgrade"):
        spacy.load(tmp_path)


def test_the_bundled_weights_are_small_and_hold_no_pickle():
    files = list(bundle.FOLDER.iterdir())
    assert sum(file.stat().st_size for file in files) < 48e6
    assert {file.suffix for file in files} <= {".json", ".safetensors", ".onnx"}


@pytest.mark.parametrize("entry", distribution("spacy-rknn").entry_points, ids=lambda e: e.name)
def test_every_entry_point_is_what_its_name_registers(entry):
    loaded, registry = entry.load(), entry.group.split("_", 1)[1]
    if registry == "factories":
        assert spacy.blank("en").has_factory(entry.name)
    elif registry != "scripts":
        assert getattr(spacy.registry, registry).get_all()[entry.name] is loaded
