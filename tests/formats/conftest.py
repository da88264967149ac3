import json
from functools import cache

import pytest

from spacy_rknn.formats import Report, build, corpus, read_corpus

from .helpers import SAMPLES

blank_pipeline = cache(build.blank_pipeline)


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report, monkeypatch):
    """Read a format's sample, with other content for its first file or other files beside it."""
    monkeypatch.setattr(corpus, "blank_pipeline", blank_pipeline)

    def run(format, content=None, files=(), name=None, **options):
        files = SAMPLES[format] | dict(files)
        first = name or next(iter(files))
        if content is not None:
            files[first] = content if isinstance(content, str | bytes) else json.dumps(content)
        for file, data in files.items():
            (tmp_path / file).write_bytes(data if isinstance(data, bytes) else data.encode())
        return list(read_corpus(tmp_path / first, format, report=report, **options))

    return run
