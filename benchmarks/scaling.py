"""How `convert`, `label` and `check` grow with their input: python -m benchmarks.scaling.

The input is generated. Times are processor seconds in this process, without start-up, and each is
the best of three.
"""

import csv
import io
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from spacy_rknn.cli import create_app
from spacy_rknn.formats import Report
from spacy_rknn.training.distant.knowledge import Knowledge
from spacy_rknn.training.distant.linking import label_text
from spacy_rknn.training.distant.names import NameIndex
from spacy_rknn.training.distant.table import read_facts

from .measure import Figure

SENTENCES = 8  # in a document, with one fact each


def scaling(folder: Path, documents: int = 200, facts: int = 1_000_000) -> Iterator[Figure]:
    shapes = {
        "documents": [(documents, SENTENCES), (10 * documents, SENTENCES)],
        "length": [(2, documents), (2, 10 * documents)],
    }
    for grown, sizes in shapes.items():
        small, large = (_time_commands(folder, *size) for size in sizes)
        for command in small:
            detail = f"{small[command]:.2f} s, then {large[command]:.2f} s"
            ratio = large[command] / small[command]
            yield Figure(f"{command}, ten times the {grown}", ratio, "x", detail, most=12)
    yield from _table_size(folder, documents, facts)


def _time_commands(folder: Path, documents: int, sentences: int) -> dict[str, float]:
    texts, table, corpus = folder / "texts.jsonl", folder / "facts.csv", folder / "corpus.spacy"
    records = (_record(first * sentences, sentences) for first in range(documents))
    texts.write_text("".join(json.dumps(record) + "\n" for record in records))
    _write_table(table, documents * sentences)
    commands = {
        "convert": [texts, corpus, "--from", "jsonl"],
        "check": [corpus],
        "label": [texts, corpus, "--facts", table],
    }
    app = partial(create_app(), standalone_mode=False)
    with redirect_stdout(io.StringIO()):
        return {
            name: _best(partial(app, [name, *map(str, arguments)]))
            for name, arguments in commands.items()
        }


def _table_size(folder: Path, documents: int, facts: int) -> Iterator[Figure]:
    """The same texts, whose cities gain facts and whose surnames gain namesakes."""
    texts = [_record(first * SENTENCES, SENTENCES)["text"] for first in range(documents)]
    times = []
    for size in (documents * SENTENCES, facts):
        _write_table(folder / "facts.csv", size)
        start = time.process_time()
        knowledge = Knowledge(read_facts(folder / "facts.csv", Report()), NameIndex(frozenset()))
        loading = time.process_time() - start
        times.append(_best(partial(_label_all, texts, knowledge)) * 1000 / documents)
    detail = f"{times[0]:.2f} ms, then {times[1]:.2f} ms"
    yield Figure(f"label a document, {facts:,} facts", times[1] / times[0], "x", detail, most=1.5)
    yield Figure("  reading that table", loading, "s")


def _label_all(texts: list[str], knowledge: Knowledge) -> None:
    for text in texts:
        label_text(text, knowledge)


def _best(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def _fact(number: int) -> tuple[str, str, str]:
    """A person's full name, surname and city."""
    surname = f"Sur{random.Random(number).randrange(500)}"
    return f"Given{number} {surname}", surname, f"City{number % 100}"


def _write_table(path: Path, size: int) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["head", "relation", "tail", "head_aliases"])
        for name, surname, city in map(_fact, range(size)):
            writer.writerow([name, "born in", city, surname])


def _record(first: int, sentences: int) -> dict:
    text, entities, relations = "", [], []
    for name, surname, city in map(_fact, range(first, first + sentences)):
        relations.append({"head": len(entities), "label": "born in", "tail": len(entities) + 1})
        for word, label, rest in (
            (name, "PER", " was born, as far as anyone now remembers, in "),
            (city, "LOC", f". Little else is known of {surname}. "),
        ):
            mention = {"start": len(text), "end": len(text + word)}
            entities.append({"label": label, "mentions": [mention]})
            text += word + rest
    return {"id": first, "text": text, "entities": entities, "relations": relations}


if __name__ == "__main__":
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        for figure in scaling(Path(scratch)):
            print(figure.describe(), flush=True)
            met &= figure.met
    raise SystemExit(not met)
