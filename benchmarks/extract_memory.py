"""The peak memory of `spacy-rknn extract` on 10,000 documents against 1,000.

    python benchmarks/extract_memory.py [options for extract]

Every document has names that no other has, which is what makes a vocabulary grow. Unix only.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (1_000, 10_000)
BAR = 1.10
TEMPLATE = "{} {} was born in {} and founded {} Foods. It closed in {year}. This cost {jobs} jobs."


def write_corpus(path: Path, size: int) -> None:
    rng = random.Random(0)

    def name() -> str:
        return "".join(rng.choice("bdklmnrstv") + rng.choice("aeiou") for _ in range(4)).title()

    with path.open("w") as file:
        for i in range(size):
            numbers = {"year": rng.randrange(1900, 2020), "jobs": rng.randrange(10, 100_000)}
            text = TEMPLATE.format(name(), name(), name(), name(), **numbers)
            print(json.dumps({"id": i, "text": text}), file=file)


def peak_mebibytes(size: int, options: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_corpus(corpus := Path(folder, "texts.jsonl"), size)
        arguments = [str(corpus), "--output", f"{folder}/out.jsonl", "--workers", "1", *options]
        process = subprocess.Popen([sys.executable, "-m", "spacy_rknn", "extract", *arguments])
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("extract failed.")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    small, large = peaks = [peak_mebibytes(size, sys.argv[1:]) for size in SIZES]
    for size, peak in zip(SIZES, peaks):
        print(f"{size:>6,} documents: {peak:,.0f} MiB")
    print(f"Ratio: {large / small:.3f} (the bar is {BAR:.2f})")
    raise SystemExit(large / small > BAR)


if __name__ == "__main__":
    main()
