"""The components against the baseline, on sentences, articles and one long text."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import torch
from spacy.language import Language

from .footprint import pipe_in_child
from .measure import Figure, seconds
from .workload import EVENTS, RELATIONS, Workload, load

Route = Callable[[Language, Sequence[str]], Iterable[object]]
_ROUNDS = 2  # the baseline and the routes take turns, so that a busy spell slows them alike


def relations(workload: Workload) -> Iterator[Figure]:
    return _throughput(workload, [RELATIONS], bar=10)


def events(workload: Workload) -> Iterator[Figure]:
    return _throughput(workload, [EVENTS], bar=None)


def both(workload: Workload) -> Iterator[Figure]:
    return _throughput(workload, [RELATIONS, EVENTS], bar=5)


def long_text(workload: Workload) -> Iterator[Figure]:
    """The baseline's cost is linear, so it reads only the shorter text."""
    tokens = workload.size(100_000, 10_000)
    short, long = workload.long_text(tokens // 10), workload.long_text(tokens)
    baseline = 10 * workload.baseline_seconds([short])
    for components in ([RELATIONS], [EVENTS], [RELATIONS, EVENTS]):
        name = "both" if len(components) > 1 else components[0]
        tenth, _ = pipe_in_child(workload, components, [short])
        whole, run = pipe_in_child(workload, components, [long])
        yield Figure(f"{name}, {tokens:,} tokens", baseline / whole, "x baseline", f"{whole:.1f} s")
        yield Figure("  time against a tenth of it", whole / tenth, "x", most=13)
        yield Figure("  peak memory", run.gibibytes, "GiB", most=2.5)


def _throughput(workload: Workload, components: list[str], bar: float | None) -> Iterator[Figure]:
    processes = max(2, torch.get_num_threads())
    routes: dict[str, Route] = {
        "nlp(text)": map,
        "nlp.pipe": lambda nlp, texts: nlp.pipe(texts),
        f"n_process={processes}": lambda nlp, texts: nlp.pipe(
            texts, n_process=processes, batch_size=max(1, len(texts) // (4 * processes))
        ),
    }
    count = workload.size(200, 12)
    for kind, texts in (
        ("articles", workload.articles(count)),
        ("sentences", workload.sentences(count)),
    ):
        pipelines = {name: load(components) for name in routes}
        baseline, times = 0.0, dict.fromkeys(routes, 0.0)
        for part in (texts[i::_ROUNDS] for i in range(_ROUNDS)):
            baseline += workload.baseline_seconds(part)
            for name, route in routes.items():
                times[name] += _drain(route(pipelines[name], part))
        yield Figure(f"{kind}, baseline", count / baseline, "a second")
        for name, time in times.items():
            least = bar if (kind, name) == ("articles", "nlp.pipe") else None
            rate = f"{count / time:.1f} a second"
            yield Figure(f"{kind}, {name}", baseline / time, "x baseline", rate, least)


def _drain(results: Iterable[object]) -> float:
    return seconds(lambda: deque(results, maxlen=0))
