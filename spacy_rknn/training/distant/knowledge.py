"""A table of facts, indexed by name and by entity."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from sys import intern

from ...annotations.records import linked_id
from .names import NameIndex
from .table import ALIAS_SEPARATOR, Row


@dataclass(slots=True)
class Thing:
    """An entity of the table. `tails` gives the relations that lead to each other thing."""

    kb_id: str | None
    type: str = ""
    tails: dict[int, tuple[str, ...]] = field(default_factory=dict)


class Knowledge:
    """Things are told apart by their ids where the table has them, and else by their names.

    A name without an id takes the one that other rows give it, if they agree. A thing has every
    alias that any row gives it, and the first type.
    """

    def __init__(self, rows: Iterable[Row], names: NameIndex) -> None:
        self.names = names
        self.things: list[Thing] = []
        self.labels: Counter[str] = Counter()
        self._numbers: dict[tuple[bool, str], int] = {}
        ends: dict[tuple[str, ...], int] = {}  # most repeat an earlier row's
        facts = [
            (
                ends.setdefault((row.head, *row[3::2]), len(ends)),
                ends.setdefault((row.tail, *row[4::2]), len(ends)),
                intern(row.relation),
            )
            for row in rows
        ]
        self._ids = self._ids_by_name(ends)
        numbers = [self._add(*end) for end in ends]
        for head, tail, label in facts:
            tails = self.things[numbers[head]].tails
            if label not in (labels := tails.get(numbers[tail], ())):
                tails[numbers[tail]] = (*labels, label)
                self.labels[label] += 1
        self.types = {thing.type for thing in self.things}

    def facts_among(self, present: Set[int]) -> Iterator[tuple[int, int, str]]:
        """Head, tail and label. A thing with a million facts costs no more than one with a few."""
        for head in present:
            tails = self.things[head].tails
            for tail in shared(tails.keys(), present):
                if tail != head:
                    yield from ((head, tail, label) for label in tails[tail])

    def _ids_by_name(self, ends: Iterable[tuple[str, ...]]) -> dict[str, str | None]:
        """Each name's id, or None if it has several."""
        ids: dict[str, str | None] = {}
        for name, *_, id in ends:
            if linked_id(id) and ids.setdefault(spelling := self.names.spell(name), id) != id:
                ids[spelling] = None
        return ids

    def _add(self, name: str, aliases: str, type: str, id: str) -> int:
        spelling = self.names.spell(name)
        kb_id = linked_id(id) or self._ids.get(spelling)
        key = (True, kb_id) if kb_id else (False, spelling)
        number = self._numbers.setdefault(key, len(self.things))
        if number == len(self.things):
            self.things.append(Thing(kb_id))
        self.things[number].type = self.things[number].type or intern(type)
        self.names.add(name, number, is_name=True)
        for alias in aliases.split(ALIAS_SEPARATOR) if aliases else ():
            self.names.add(alias.strip(), number, is_name=False)
        return number


def shared(a: Set[int], b: Set[int]) -> list[int]:
    """The intersection, at the cost of the smaller set."""
    small, large = (a, b) if len(a) <= len(b) else (b, a)
    return [item for item in small if item in large]
