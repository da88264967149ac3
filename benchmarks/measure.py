"""Clocks, child processes and the figures that they give."""

import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import torch
from numpy._core._multiarray_umath import __cpu_features__

# A child starts from its parent's peak memory, so a small process stands between them.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_VECTOR_FEATURES = re.compile("AVX|FMA|AMX|ASIMD|NEON|SVE")


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    detail: str = ""
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        high_enough = self.least is None or self.value >= self.least
        return high_enough and (self.most is None or self.value <= self.most)

    def describe(self, judged: bool = True) -> str:
        line = f"{self.name:<44}{self.value:>9,.2f} {self.unit:<12}{self.detail}"
        if judged and (self.least or self.most):
            bar = f"at least {self.least}" if self.least else f"at most {self.most}"
            line += f"  [{bar}: {'met' if self.met else 'MISSED'}]"
        return line.rstrip()


class Run(NamedTuple):
    seconds: float
    gibibytes: float  # the peak of its largest process
    printed: str


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_python(*arguments: object) -> Run:
    command = [sys.executable, "-c", _LAUNCHER, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"python {' '.join(command[3:])} failed:\n{done.stderr}")
    printed, _, last = done.stdout.rstrip().rpartition("\n")
    elapsed, peak = map(float, last.split())
    return Run(elapsed, peak / (2**30 if sys.platform == "darwin" else 2**20), printed)


def describe_machine() -> dict[str, object]:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    features = [name for name, has in __cpu_features__.items() if has]
    libraries = ("spacy", "torch", "transformers", "onnxruntime")
    return {
        "cpu": model[1] if model else platform.processor(),
        "threads": torch.get_num_threads(),
        "vector instructions": " ".join(filter(_VECTOR_FEATURES.match, features)),
        "python": platform.python_version(),
        "libraries": ", ".join(f"{name} {version(name)}" for name in libraries),
    }
