"""What the page needs of a record, with offsets counted as JavaScript counts them."""

import re
import textwrap
from bisect import bisect_left

from ..formats.json_record import Json

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_TITLE_LENGTH = 70


def title(record: Json) -> str:
    """The record's id and first words, for the list of documents."""
    words = " ".join(record["text"].lstrip()[: 4 * _TITLE_LENGTH].split())
    lines = textwrap.wrap(words, _TITLE_LENGTH) or ["(no text)"]
    opening = lines[0] + (" …" if len(lines) > 1 else "")
    return opening if record.get("id") is None else f"{record['id']} · {opening}"


def payload(record: Json) -> Json:
    """The record without repeated text. A span is [start, end] in UTF-16 code units."""
    astral = [match.start() for match in _ASTRAL.finditer(record["text"])]

    def units(span: Json) -> list[int]:
        return [at + bisect_left(astral, at) for at in (span["start"], span["end"])]

    return {
        "text": record["text"],
        "lang": record.get("lang"),
        "annotated": record.get("relations") is not None,
        "entities": [
            {key: entity.get(key) for key in ("text", "label", "kb_id")}
            | {"mentions": sorted(map(units, entity["mentions"]))}
            for entity in record.get("entities") or ()
        ],
        "relations": [
            {key: relation[key] for key in ("head", "tail", "label", "directed", "score")}
            | {"evidence": sorted(map(units, relation["evidence"]))}
            for relation in record.get("relations") or ()
        ],
        "pronouns": [
            {key: units(link[key]) for key in ("pronoun", "antecedent", "clause")}
            | {"score": link["score"]}
            for link in record.get("event_pronouns") or ()
        ],
        "clusters": [list(map(units, cluster)) for cluster in record.get("event_clusters") or ()],
    }
