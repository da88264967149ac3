"""`spacy project run all` in a copy of the project, and clean installs."""

import json
import os
import shutil
import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path

import pytest
from weasel.util import load_project_config

ROOT = Path(__file__).parents[1]
PARTS = ("spacy_rknn", "assets/sample", "configs")
FILES = ("project.yml", "setup.cfg", "pyproject.toml", "README.md", "LICENSE")
USE = """
import spacy
doc = spacy.load("en_rknn_sample")("Ines Varga founded Brightwater Looms. That surprised us.")
print("founded" in [r.label for r in doc._.relations], doc._.event_pronouns is not None)
"""


def run(*command, cwd, **environment):
    environment = {**os.environ, **environment}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_all(folder):
    command = (sys.executable, "-m", "spacy", "project", "run", "all")
    return run(*command, cwd=folder, HF_HUB_OFFLINE="1", PIP_NO_INDEX="1")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for part in PARTS:
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, folder)
    return folder, run_all(folder)


def test_every_step_has_its_inputs(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    config = load_project_config(tmp_path)
    commands = {command["name"]: command for command in config["commands"]}
    for steps in config["workflows"].values():
        made = set()
        for command in map(commands.__getitem__, steps):
            assert all(dep in made or (ROOT / dep).exists() for dep in command.get("deps", ()))
            made.update(command["outputs"])


@pytest.mark.slow
def test_the_workflow_runs_offline_and_only_once(project):
    folder, printed = project
    assert "only show the workflow" in printed and "Pronoun resolution" in printed
    again = run_all(folder)
    assert again.count("Skipping") == 5 and "Running command" not in again


@pytest.fixture(scope="module")
def clean(project, tmp_path_factory):
    """The scripts folder of a new environment, with the project's two wheels installed."""
    folder = tmp_path_factory.mktemp("clean")
    venv.create(folder, with_pip=True)
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    torch = f"torch=={version('torch').partition('+')[0]}"  # not a CUDA build of several GB
    wheels = ("--find-links", project[0] / "packages", "en_rknn_sample")
    run(scripts / "pip", "install", "--no-compile", torch, cwd=folder)
    run(scripts / "pip", "install", "--no-compile", *wheels, cwd=folder)
    return scripts


@pytest.mark.slow
def test_the_pipelines_wheel_loads_by_name(clean, tmp_path):
    assert run(clean / "python", "-I", "-c", USE, cwd=tmp_path).split() == ["True", "True"]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_finds_facts_offline_outside_the_checkout(clean, source, tmp_path):
    if source == "git":
        url = f"git+{ROOT.as_uri()}"
        run(clean / "pip", "install", "--force-reinstall", "--no-deps", url, cwd=tmp_path)
    (tmp_path / "a.txt").write_text("Ines Varga was born in Porto.")
    printed = run(clean / "spacy-rknn", "extract", "a.txt", cwd=tmp_path, HF_HUB_OFFLINE="1")
    assert [fact["label"] for fact in json.loads(printed)["relations"]] == ["place of birth"]
