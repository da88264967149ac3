"""Checking a file's offsets against its text, and finding out what they count.

Browsers count UTF-16 units, older tools count bytes, and a text's line endings often change after
it was annotated. Any of these shifts every later span.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..annotations.records import Offsets
from ..errors import RknnError
from .record import cover
from .report import Report

COUNTINGS = (
    "characters",
    "utf-16",
    "crlf-as-one",
    "utf-16+crlf-as-one",
    "lf-as-two",
    "utf-16+lf-as-two",
    "utf-8",
)
AFTER_BOM = "after-bom"  # only for a reader that saw a byte order mark
_SHOWN_BY_THE_TEXT = COUNTINGS[:4]  # these differ only after an emoji or a CRLF
_SHIFTING = re.compile("[\n\U00010000-\U0010ffff]")
_INSIDE_WORD = re.compile(r"(?<=\w)\w")

Reading = tuple[tuple[Offsets, ...], ...]


class Claim(NamedTuple):
    """A span as a file gives it: one or more pieces, and perhaps the words that they hold."""

    where: str
    pieces: tuple[Offsets, ...]
    quote: str | None = None


def locate(
    text: str, claims: Sequence[Claim], report: Report, counting: str | None = None
) -> list[Offsets]:
    """Each claim's characters, from its first piece to its last. One counting must fit them all."""
    if counting not in (None, AFTER_BOM, *COUNTINGS):
        raise RknnError(f"Offsets cannot count '{counting}'. Choose from {', '.join(COUNTINGS)}.")
    name = counting or _choose(text, claims)
    reading = _reading(text, claims, name)
    for claim, pieces in _misfits(text, claims, reading):
        start, end = cover(claim.pieces)
        fault = (
            f"hold {text[slice(*cover(pieces))][:80]!r}, not {(claim.quote or '')[:80]!r}"
            if _in_range(text, pieces)
            else f"are not a range within the text's {len(text)} characters"
        )
        raise RknnError(
            f"{claim.where}: the offsets {start} to {end} {fault}. Correct them, or restore the "
            "text as it was when annotated."
        )
    moved = [claim for claim, pieces in zip(claims, reading) if pieces != claim.pieces]
    if moved:
        report.note(f"documents whose offsets were recounted from {name}", moved[0].where)
    gapped = [claim for claim in claims if len(claim.pieces) > 1]
    for claim in gapped:
        report.note("discontinuous mentions kept with their gaps", claim.where)
    return [cover(pieces) for pieces in reading]


def fits(text: str, claims: Sequence[Claim], counting: str = "characters") -> bool:
    return not any(_misfits(text, claims, _reading(text, claims, counting)))


def _choose(text: str, claims: Sequence[Claim]) -> str:
    if any(claim.quote for claim in claims):
        return next((name for name in COUNTINGS if fits(text, claims, name)), "characters")
    return _choose_by_words(text, claims) if _SHIFTING.search(text) else "characters"


def _choose_by_words(text: str, claims: Sequence[Claim]) -> str:
    """With no quotes to go by, accept a counting only if it alone gives whole words."""
    names: dict[Reading, str] = {}
    for name in _SHOWN_BY_THE_TEXT:
        names.setdefault(_reading(text, claims, name), name)
    given = next(iter(names))
    whole = [name for reading, name in names.items() if _whole_words(text, reading)]
    if len(whole) == 1:
        return whole[0]
    if not any(fits(text, claims, name) for name in list(names.values())[1:]):
        folded = _reading(text, claims, "lf-as-two")
        if not _whole_words(text, folded):
            return "characters"
        names = {given: "characters", folded: "lf-as-two"}
    other = list(names)[1]
    claim = next(claim for claim, a, b in zip(claims, given, other) if a != b)
    raise RknnError(
        f"{claim.where}: an emoji or a line break comes before this span, and the file does not "
        f"show how they were counted. Pass --offsets with one of {', '.join(names.values())}."
    )


def _reading(text: str, claims: Sequence[Claim], counting: str) -> Reading:
    """The claims in characters. An offset that is at no character's edge becomes -1."""
    if counting == "characters":
        return tuple(claim.pieces for claim in claims)
    edges = accumulate(_widths(text, counting), initial=int(counting == AFTER_BOM))
    places = {edge: i for i, edge in enumerate(edges)}
    return tuple(
        tuple((places.get(start, -1), places.get(end, -1)) for start, end in claim.pieces)
        for claim in claims
    )


def _widths(text: str, counting: str) -> Iterator[int]:
    for before, char in zip(" " + text, text):
        if char == "\n" and before == "\r":
            yield 0 if counting.endswith("crlf-as-one") else 1
        elif char == "\n":
            yield 2 if counting.endswith("lf-as-two") else 1
        elif counting == "utf-8":
            yield len(char.encode(errors="surrogatepass"))
        else:
            yield 2 if char > "\uffff" and counting.startswith("utf-16") else 1


def _misfits(
    text: str, claims: Sequence[Claim], reading: Reading
) -> Iterator[tuple[Claim, tuple[Offsets, ...]]]:
    for claim, pieces in zip(claims, reading):
        found = ("".join(text[start:end] for start, end in pieces), text[slice(*cover(pieces))])
        if not _in_range(text, pieces) or (
            claim.quote and _letters(claim.quote) not in map(_letters, found)
        ):
            yield claim, pieces


def _letters(text: str) -> str:
    """Tools quote a line break as a space, or as a backslash and an n."""
    return "".join(text.replace("\\n", "").split())


def _in_range(text: str, pieces: Sequence[Offsets]) -> bool:
    return all(0 <= start < end <= len(text) for start, end in pieces)


def _whole_words(text: str, reading: Reading) -> bool:
    return all(
        _in_range(text, pieces)
        and text[slice(*cover(pieces))].strip()
        and not any(_INSIDE_WORD.match(text, edge) for edge in cover(pieces))
        for pieces in reading
    )
