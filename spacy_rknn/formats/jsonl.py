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
        predicted = {
            field for field, note in data.get("annotation", {}).items() if note.get("predicted")
        }
        report.note("documents whose predictions were taken as gold", count=bool(predicted))
        # Training takes a gold score for the target, so a kept prediction would stay in doubt.
        if "relations" in predicted and record.facts:
            record.facts = [fact._replace(score=1.0) for fact in record.facts]
        if "event_pronouns" in predicted and record.event_pronouns:
            record.event_pronouns = [link._replace(score=1.0) for link in record.event_pronouns]
        yield record
