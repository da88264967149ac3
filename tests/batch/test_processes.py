"""Real worker processes, a real cluster and real kills, each against one clean run."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spacy_rknn import RknnError
from spacy_rknn.batch.cluster import run_on_cluster
from spacy_rknn.cli.extractor import Extractor
from spacy_rknn.formats.texts import Text
from tests.batch.fake import fake_installed, read_ids, wait_until, write_texts  # noqa: F401

pytestmark = pytest.mark.slow
psutil = pytest.importorskip("psutil")

RUN = ("extract", "in.jsonl", "--model", "fake")


@pytest.fixture
def clean(cli, gate):
    """The right output. The gate is then shut, so that a later run waits at the 400th text."""
    write_texts("in.jsonl", 800, d400="WAIT")
    out = cli(*RUN).out
    assert len(read_ids(out)) == 800
    Path(f"{gate}.loads").unlink()
    gate.touch()
    return out


@pytest.fixture
def cluster(gate):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    local |= {"scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, **local) as cluster:
        yield cluster


def waiting_process(gate):
    path = Path(f"{gate}.pid")
    wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
    return psutil.Process(int(path.read_text()))


def run_and_kill_a_worker(cli, gate, *args):
    def kill():
        worker = waiting_process(gate)
        assert worker.pid != os.getpid()
        worker.kill()
        gate.unlink()

    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill)
        result = cli(*RUN, *args)
        killing.result()
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("workers", ["1", "2"])
def test_killed_and_resumed(cli, gate, clean, workers):
    command = [sys.executable, "-m", "spacy_rknn", *RUN, "-o", "out.jsonl", "--workers", workers]
    with subprocess.Popen(command) as process:
        try:
            reader = waiting_process(gate)
            wait_until(lambda: Path("out.jsonl.journal").read_bytes().count(b"\n") > 384)
        finally:
            process.kill()
    wait_until(lambda: is_gone(reader))
    gate.unlink()
    assert not Path("out.jsonl").exists()
    status, _, err = cli(*RUN, "-o", "out.jsonl", "--resume")
    assert status == 0 and "Resuming after 384 documents" in err
    assert Path("out.jsonl").read_text() == clean


def test_a_pool_that_loses_a_worker(cli, gate, clean):
    assert run_and_kill_a_worker(cli, gate, "--workers", 2)[:2] == (0, clean)


def test_a_text_that_kills_its_worker_is_named(cli, gate):
    write_texts("in.jsonl", 2, d0="DIE")
    status, out, err = cli(*RUN, "--workers", 2)
    assert (status, read_ids(out)) == (3, ["d1"]) and "line 1: this text kills the worker" in err


def test_a_cluster_that_loses_a_worker(cli, gate, clean, cluster):
    result = run_and_kill_a_worker(cli, gate, "--scheduler", cluster.scheduler_address)
    assert result[:2] == (0, clean)
    loads = Path(f"{gate}.loads").read_text().split()
    assert len(loads) == len(set(loads)) >= 2 and str(os.getpid()) not in loads

    stale = Extractor("fake", threshold=0.1).pinned()
    Path("fake/weights").write_text("another copy")
    with pytest.raises(RknnError, match="has another copy"):
        next(run_on_cluster(stale, [[Text(0, "", "")]], cluster.scheduler_address, print))


def test_a_lost_scheduler_is_named_and_the_run_resumes(cli, gate, clean, cluster):
    def close():
        waiting_process(gate)
        cluster.sync(cluster.scheduler.close)
        gate.unlink()

    with ThreadPoolExecutor() as threads:
        closing = threads.submit(close)
        status, _, err = cli(*RUN, "-o", "out.jsonl", "--scheduler", cluster.scheduler_address)
        closing.result()
    assert status == 1 and "Start it again" in err and not Path("out.jsonl").exists()
    assert cli(*RUN, "-o", "out.jsonl", "--resume").status == 0
    assert Path("out.jsonl").read_text() == clean


def test_a_scheduler_that_is_not_there(cli, gate):
    dask = pytest.importorskip("dask")
    write_texts("in.jsonl", 1)
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        silent.bind(("127.0.0.1", 0))
        status, _, err = cli(*RUN, "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert status == 1 and "Cannot reach a Dask scheduler" in err
