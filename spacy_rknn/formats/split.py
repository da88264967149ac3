"""A seeded split into training and development documents."""

from collections.abc import Sequence
from hashlib import sha256

from ..errors import RknnError
from .record import Record


def split_records(
    records: Sequence[Record], share: float, seed: int
) -> tuple[list[Record], list[Record]]:
    """Copies of one text stay together, and the order of the input does not change who is where."""
    keys = [sha256(f"{seed} {' '.join(r.text.split())}".encode()).digest() for r in records]
    ranked = sorted(set(keys))
    if len(ranked) < 2:
        raise RknnError("A split needs at least two different texts. Leave --dev out.")
    dev = set(ranked[: min(max(round(share * len(ranked)), 1), len(ranked) - 1)])
    return (
        [record for record, key in zip(records, keys) if key not in dev],
        [record for record, key in zip(records, keys) if key in dev],
    )
