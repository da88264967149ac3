"""Our own JSON Lines, as `to_json` and `spacy-rknn extract` write them."""

from collections.abc import Iterator
from pathlib import Path

from .json_reading import read_record
from .record import Record
from .report import Report
from .sources import read_json

SUFFIXES = (".jsonl", ".json")


def read(path: Path, report: Report) -> Iterator[Record]:
    for where, data in read_json(path):
        record = read_record(data, where)
        predicted = any(note.get("predicted") for note in data.get("annotation", {}).values())
        report.note("documents whose predictions were taken as gold", count=predicted)
        yield record
