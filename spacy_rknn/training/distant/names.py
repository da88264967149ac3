"""Finding a table's names in a text, at a cost that does not depend on their number."""

import re
import unicodedata
from collections.abc import Iterator, Set
from typing import NamedTuple

# Scripts without spaces are matched a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_PIECE = re.compile(rf"[^\W{_UNSPACED}]+(?:[{_MARKS}]+[^\W{_UNSPACED}]*)*|\S")
_TYPOGRAPHY = str.maketrans("‘’“”‐‑–—", "''\"\"----")


class Match(NamedTuple):
    start: int
    end: int
    things: dict[int, bool]  # everything so called, and whether this is its name or an alias


def pieces_of(name: str) -> list[str]:
    """Words and punctuation marks, so that spacing and typography do not matter."""
    return _PIECE.findall(_plain(name))


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)


class NameIndex:
    """A text may add capitals to a name ("Aspirin"), but not drop them ("apple" for "Apple")."""

    def __init__(self, stop_words: Set[str], ignore_case: bool = False) -> None:
        self.stop_words, self._ignore_case = stop_words, ignore_case
        self._spellings: dict[str, dict[str, dict[int, bool]]] = {}  # by folded name
        self._prefixes: set[str] = set()

    def spell(self, name: str) -> str:
        """The form in which two names of the table are the same name."""
        spelling = " ".join(pieces_of(name))
        return spelling.lower() if self._ignore_case else spelling

    def add(self, name: str, thing: int, is_name: bool) -> None:
        spelling = self.spell(name)
        key = prefix = spelling.lower()
        if not any(map(str.isalnum, key)):
            return
        if key in self.stop_words and not is_name and not (len(key) > 1 and name.isupper()):
            return  # "It" or "The" as an alias would match all over; "US" would not
        things = self._spellings.setdefault(key, {}).setdefault(spelling, {})
        things[thing] = is_name or things.get(thing, False)
        while (prefix := prefix.rpartition(" ")[0]) and prefix not in self._prefixes:
            self._prefixes.add(prefix)

    def find(self, text: str) -> Iterator[Match]:
        """Every occurrence of a name, overlapping ones too."""
        found = list(_PIECE.finditer(text))
        pieces = [_plain(piece[0]) for piece in found]
        for first, written in enumerate(pieces):
            for last in range(first, len(pieces)):
                if last > first:
                    written += " " + pieces[last]
                key = written.lower()
                if key in self._spellings and (things := self._things(key, written)):
                    yield Match(found[first].start(), found[last].end(), things)
                if key not in self._prefixes:
                    break

    def _things(self, key: str, written: str) -> dict[int, bool] | None:
        spellings = self._spellings[key]
        if written in spellings:
            return spellings[written]
        fitting = (things for name, things in spellings.items() if self._fits(name, written))
        return next(fitting, None)

    def _fits(self, name: str, written: str) -> bool:
        return all(
            (place > 0 and ours.lower() in self.stop_words)  # "Bank Of America"
            or not any(a.isupper() and b.islower() for a, b in zip(ours, theirs))
            for place, (ours, theirs) in enumerate(zip(name.split(), written.split()))
        )
