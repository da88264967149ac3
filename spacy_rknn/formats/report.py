"""Counting what a corpus held, and what became of it."""

from collections import Counter, defaultdict


class Report:
    """Counts by kind of item: "documents", "mentions", "relations" and so on.

    kept: the number of items of each kind.
    skipped: for each kind and reason, the place of every item.
    notes: for each rule that changed or qualified an item, the place of every use, or "".
    """

    def __init__(self) -> None:
        self.kept: Counter[str] = Counter()
        self.skipped: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.notes: dict[str, list[str]] = defaultdict(list)

    def skip(self, kind: str, reason: str, where: str, count: int = 1) -> None:
        if count:
            self.skipped[kind, reason] += [where] * count

    def note(self, what: str, where: str = "", count: int = 1) -> None:
        if count:
            self.notes[what] += [where] * count

    def totals(self) -> dict[str, tuple[int, int, int]]:
        """The numbers read, kept and skipped of each kind."""
        skipped: Counter[str] = Counter()
        for (kind, _), places in self.skipped.items():
            skipped[kind] += len(places)
        return {
            kind: (self.kept[kind] + skipped[kind], self.kept[kind], skipped[kind])
            for kind in sorted({"documents", *self.kept, *skipped})
        }
