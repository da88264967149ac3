"""A record as text for a person at a terminal."""

from collections.abc import Sequence
from typing import Any

from wasabi import table

from ..formats.json_record import Json

_WIDEST_CELL = 60


def describe(record: Json) -> str:
    """The document's id, then its relations, event pronouns and repeated events."""
    parts = [_cell(str(record["id"]), width=None) + "\n"]
    if record["relations"] is not None:
        relations = sorted(record["relations"], key=lambda r: (r["head"], -r["score"]))
        rows = [(r["head_text"], r["label"], r["tail_text"], _score(r)) for r in relations]
        parts.append(_table(("Head", "Relation", "Tail", "Score"), rows) or "\nNo relations.\n")
    if (links := record.get("event_pronouns")) is not None:
        spans = ("pronoun", "antecedent", "clause")
        cells = [(*(link[span]["text"] for span in spans), _score(link)) for link in links]
        header = ("Pronoun", "Event", "Clause", "Score")
        parts.append(_table(header, cells) or "\nNo event pronouns.\n")
    clusters = record.get("event_clusters") or ()
    events = [(", ".join(mention["text"] for mention in cluster),) for cluster in clusters]
    parts.append(_table(("Mentions of one event",), events))
    return "".join(parts) + "\n"


def _score(item: Json) -> str:
    return f"{item['score']:.2f}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    data: Any = [[_cell(cell) for cell in row] for row in rows]
    if not data:
        return ""
    lines = table(data, header=header, divider=True, max_col=_WIDEST_CELL).splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _cell(text: str, width: int | None = _WIDEST_CELL) -> str:
    """One line, with nothing in it that a terminal would obey."""
    text = "".join(c for c in " ".join(text.split()) if c.isprintable())
    return text if width is None or len(text) <= width else text[: width - 3] + "..."
