"""Start-up time and peak memory, each in a new process."""

from collections.abc import Iterator, Sequence
from statistics import median

from .measure import Figure, Run, run_python
from .workload import EVENTS, RELATIONS, WARM_UP, Workload

_IMPORTS = "import spacy, torch, spacy_transformers"
_FIRST_RESULT = f"""
import sys, spacy
nlp = spacy.blank("en")
for name in sys.argv[1].split():
    nlp.add_pipe(name)
nlp({WARM_UP!r})
"""
_PIPE = f"""{_FIRST_RESULT}
import json, time
start = time.perf_counter()
for doc in nlp.pipe(json.loads(line)["text"] for line in open(sys.argv[2])):
    pass
print(time.perf_counter() - start)
"""


def pipe_in_child(
    workload: Workload, components: Sequence[str], texts: Sequence[str]
) -> tuple[float, Run]:
    """The seconds that `nlp.pipe` took, and the whole process's run."""
    run = run_python("-c", _PIPE, " ".join(components), workload.write_texts(texts))
    return float(run.printed), run


def startup(workload: Workload) -> Iterator[Figure]:
    cases = {"imports": [_IMPORTS], RELATIONS: [_FIRST_RESULT, RELATIONS]}
    cases |= {EVENTS: [_FIRST_RESULT, EVENTS], "both": [_FIRST_RESULT, f"{RELATIONS} {EVENTS}"]}
    rounds = [
        [run_python("-c", *arguments).seconds for arguments in cases.values()]
        for _ in range(workload.size(5, 1))
    ]
    times = dict(zip(cases, map(median, zip(*rounds))))
    imports = times.pop("imports")
    yield Figure(_IMPORTS, imports, "s")
    for name, time in times.items():
        yield Figure(
            f"first result, {name}", time / imports, "x imports", f"{time:.1f} s", most=1.5
        )


def memory(workload: Workload) -> Iterator[Figure]:
    """More articles than one batch of the default size."""
    texts = workload.articles(workload.size(1_200, 20))
    _, run = pipe_in_child(workload, [RELATIONS, EVENTS], texts)
    yield Figure(f"nlp.pipe, both, {len(texts):,} articles", run.gibibytes, "GiB", most=1.5)
