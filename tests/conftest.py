import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import spacy_rknn
from spacy_rknn.cli import main

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.register_profile("thorough", max_examples=500, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def attributes():
    spacy_rknn.register()


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("RKNN_CORPORA"):
        pytest.skip("RKNN_CORPORA is not set")
    return Path(os.environ["RKNN_CORPORA"])


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `spacy-rknn` in this process."""

    def run(*args):
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
