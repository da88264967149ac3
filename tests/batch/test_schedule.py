import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn import RknnError
from spacy_rknn.batch import chunks, local
from spacy_rknn.batch.chunks import Result, cut_chunks, run_chunk
from spacy_rknn.batch.schedule import CHUNKS_PER_WORKER, WorkerLost, run_on
from spacy_rknn.cli.extractor import Extractor
from spacy_rknn.formats.texts import Text
from tests.batch.fake import fake_installed  # noqa: F401


class Fragile:
    """As in a process pool, one death loses all the work that is waiting."""

    def __init__(self, deadly=()):
        self.deadly, self.submitted, self.broken = deadly, 0, [False]

    def count(self):
        return 2

    def submit(self, chunk):
        self.submitted += 1
        broken = self.broken = [False] if self.broken[0] else self.broken
        broken[0] = self.deadly is all or any(text.id in self.deadly for text in chunk)

        def wait():
            if broken[0]:
                raise WorkerLost
            return [Result(text.text) for text in chunk]

        return wait


def triples(count):
    return ([Text(i, str(i), f"line {i}") for i in range(j, j + 3)] for j in range(0, count, 3))


@given(st.sets(st.integers(0, 29), max_size=4))
def test_only_the_texts_that_kill_are_blamed(deadly):
    results = [r for _, results in run_on(Fragile(deadly), triples(30)) for r in results]
    assert [r.line.split(":")[0] for r in results] == [
        f"line {i}" if i in deadly else str(i) for i in range(30)
    ]
    assert {i for i, result in enumerate(results) if result.failed} == deadly


def test_workers_that_cannot_start_end_the_run():
    with pytest.raises(RknnError, match="die as they load"):
        next(run_on(Fragile(all), triples(3)))


def test_work_in_flight_is_bounded():
    workers = Fragile()
    ahead = [workers.submitted - taken for taken, _ in enumerate(run_on(workers, triples(300)))]
    assert max(ahead) == 2 * CHUNKS_PER_WORKER


def test_chunks_are_bounded_in_texts_and_in_characters():
    texts = [Text(0, "x" * size, "") for size in [30_000] * 4 + [1] * 70]
    assert [len(chunk) for chunk in cut_chunks(texts)] == [2, 2, 64, 6]


def test_the_vocabulary_stops_growing(gate, monkeypatch):
    recipe = Extractor("fake")
    strings = chunks._pipeline(recipe).vocab.strings
    monkeypatch.setattr(chunks, "KEPT_WORDS", 0)
    [result] = run_chunk(recipe, [Text(0, "Quennell met Zabriskie", "")])
    assert json.loads(result.line)["relations"][0]["tail_text"] == "Zabriskie"
    assert "Zabriskie" not in strings


@pytest.mark.parametrize(
    ("cores", "texts", "pooled"), [(2, 90, False), (8, 30, False), (8, 90, True)]
)
def test_a_pool_needs_many_cores_and_much_input(monkeypatch, cores, texts, pooled):
    monkeypatch.setattr(local, "affordable_workers", lambda: cores)
    monkeypatch.setattr(local, "run_chunk", lambda recipe, chunk: 1)
    monkeypatch.setattr(local, "run_on", lambda pool, work: ((c, pool.count()) for c in work))
    expected = [(chunk, cores if pooled else 1) for chunk in triples(texts)]
    assert list(local.run_locally(None, triples(texts))) == expected


@pytest.mark.parametrize(
    ("cpu", "memory", "workers"),
    [("200000 100000", "max", 2), ("max 100000", str(2 << 30), 1), ("50000 100000", "max", 1)],
)
def test_a_container_limits_the_workers(tmp_path, monkeypatch, cpu, memory, workers):
    (tmp_path / "cpu.max").write_text(cpu)
    (tmp_path / "memory.max").write_text(memory)
    monkeypatch.setattr(local, "_CGROUP", tmp_path)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(64), raising=False)
    assert local.affordable_workers() == workers
