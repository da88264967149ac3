import pytest
from spacy.util import load_config

from scripts.write_configs import FOLDER, render_all


def test_the_committed_configs_are_the_commands_output(cli):
    committed = {path.name: path.read_text("utf8") for path in FOLDER.iterdir()}
    assert committed == render_all(), "run python -m scripts.write_configs"
    assert cli("init-config", "-", "--component", "both").out == committed["both_finetune.cfg"]


def test_an_encoder_folder_is_named_in_full(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my $ encoder").mkdir()
    cli("init-config", "a.cfg", "--encoder", "my $ encoder", "--lang", "de", "--gpu")
    config = load_config("a.cfg", interpolate=True)
    tok2vec = config["components"]["rknn_relations"]["model"]["tok2vec"]
    assert tok2vec["name"] == (tmp_path / "my $ encoder").as_posix()
    assert (config["nlp"]["lang"], config["training"]["gpu_allocator"]) == ("de", "pytorch")


def test_another_language_gets_a_multilingual_encoder(cli):
    assert "multilingual" in cli("init-config", "-", "--preset", "transformer", "--lang", "de").out


def test_an_edited_config_is_kept(cli, tmp_path):
    path = tmp_path / "a.cfg"
    assert cli("init-config", path).status == cli("init-config", path).status == 0
    path.write_text("edited")
    assert "--force" in cli("init-config", path).err and path.read_text() == "edited"
    assert cli("init-config", path, "--force").status == 0 and path.read_text() != "edited"


@pytest.mark.parametrize(
    "args, message",
    [
        (["--lang", "de"], "English, not 'de'"),
        (["--lang", "klingon", "--preset", "fast"], "klingon"),
        (["--preset", "slow"], "finetune, fast"),
        (["--component", "ner"], "relations, events"),
        (["--preset", "fast", "--encoder", "x"], "takes no --encoder"),
        (["--vectors", "x"], "takes no --vectors"),
    ],
)
def test_bad_settings(cli, tmp_path, args, message):
    result = cli("init-config", tmp_path / "a.cfg", *args)
    assert result.status == 1 and message in result.err
    assert not (tmp_path / "a.cfg").exists()
