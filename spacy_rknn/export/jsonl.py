"""JSON Lines: one record to a line."""

import json
from collections.abc import Iterable
from pathlib import Path

from ..files import replacing
from .json import Json

# JSON allows these raw, but many readers of lines split at them.
_LINE_BREAKS = "\x85\u2028\u2029"


def dumps(record: Json) -> str:
    """The record as one line, without its line break."""
    line = json.dumps(record, ensure_ascii=False)
    for character in _LINE_BREAKS:
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line


def write(records: Iterable[Json], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(dumps(record) + "\n" for record in records)
