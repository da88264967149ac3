"""JSON Lines: one record to a line."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from ..files import replacing
from ..formats.json_record import Json

# Many readers of lines split at the first three, and UTF-8 cannot hold a lone surrogate.
_ESCAPED = re.compile(r"[\x85\u2028\u2029\ud800-\udfff]")


def dumps(record: Json) -> str:
    """The record as one line, without its line break."""
    line = json.dumps(record, ensure_ascii=False)
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def write(records: Iterable[Json], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(dumps(record) + "\n" for record in records)
