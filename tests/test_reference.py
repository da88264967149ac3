"""The manual names everything that is public."""

import re
from configparser import ConfigParser
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name

import pytest
from typer.main import get_command

import spacy_rknn
from spacy_rknn.cli import create_app

ROOT = Path(__file__).parents[1]
REFERENCE = (ROOT / "docs/reference.md").read_text("utf8")
MANUAL = "\n".join(page.read_text("utf8") for page in (ROOT / "docs").glob("*.md"))
COMMANDS = get_command(create_app()).commands


def entry_points():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    groups = setup["options.entry_points"].values()
    return dict(line.split(" = ") for group in groups for line in group.strip().splitlines())


def missing(names, text):
    """The names that the text never gives as code. In prose, many are ordinary words."""
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", code)]


def test_a_word_in_prose_or_in_a_longer_name_does_not_count():
    names = ["width", "--dev", "limit"]
    assert missing(names, "The width, `pair_width`, `--dev-share` and `limit = 0`") == names[:2]


def test_the_reference_has_every_name():
    assert missing([*spacy_rknn.__all__, *entry_points(), *COMMANDS], REFERENCE) == []


@pytest.mark.parametrize("name", sorted(set(spacy_rknn.__all__) - {"RknnError"}))
def test_the_reference_has_every_argument(name):
    (given,) = re.findall(rf"^\| (`{name}\(.*?\)`)", REFERENCE, re.MULTILINE)
    assert missing(signature(getattr(spacy_rknn, name)).parameters, given) == []


@pytest.mark.parametrize("name", sorted(entry_points().keys() - {"spacy-rknn"}))
def test_the_manual_has_every_setting(name):
    settings = signature(resolve_name(entry_points()[name])).parameters.keys() - {"nlp"}
    assert missing(settings, MANUAL) == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_option(name):
    flags = (flag for param in COMMANDS[name].params for flag in param.opts + param.secondary_opts)
    assert missing([flag for flag in flags if flag.startswith("-")], MANUAL) == []
