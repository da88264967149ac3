"""Time spacy-rknn beside a bare BERT-base pass: python -m benchmarks. Unix only."""

import argparse
import json
import os
import tempfile
from dataclasses import asdict
from pathlib import Path

from . import commands, footprint, throughput, training
from .measure import describe_machine
from .workload import Workload

PARTS = {
    "relations": throughput.relations,
    "events": throughput.events,
    "both": throughput.both,
    "long": throughput.long_text,
    "startup": footprint.startup,
    "memory": footprint.memory,
    "extract": commands.extract,
    "tools": commands.tools,
    "training": training.training,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART",
                        help=f"any of {', '.join(PARTS)}")  # fmt: skip
    parser.add_argument("--quick", action="store_true", help="small inputs; no bar is judged")
    parser.add_argument("--corpora", type=Path, default=os.environ.get("RKNN_CORPORA"),
                        help="the folder with docred/ and redocred/ [RKNN_CORPORA]")  # fmt: skip
    parser.add_argument("--output", type=Path, help="also write the figures here, as JSON")
    options = parser.parse_args()
    if options.corpora is None or not (options.corpora / "redocred").is_dir():
        parser.error("give --corpora, or set RKNN_CORPORA, to a folder with docred/ and redocred/")

    machine, figures = describe_machine(), []
    print(*(f"{key}: {value}" for key, value in machine.items()), sep="\n")
    with tempfile.TemporaryDirectory() as folder:
        workload = Workload(options.corpora, Path(folder), options.quick)
        for part in options.only:
            print(f"\n{part}", flush=True)
            for figure in PARTS[part](workload):
                print(f"  {figure.describe(judged=not options.quick)}", flush=True)
                figures.append((part, figure))
    if options.output:
        rows = [{"part": part, **asdict(figure)} for part, figure in figures]
        report = {"machine": machine, "quick": options.quick, "figures": rows}
        options.output.write_text(json.dumps(report, indent=2) + "\n")
    raise SystemExit(not options.quick and not all(figure.met for _, figure in figures))


if __name__ == "__main__":
    main()
