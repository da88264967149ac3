"""PubTator: a title, an abstract, mentions with concept ids, and relations between the ids."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from ..errors import RknnError
from .offsets import Claim, fits
from .record import Record
from .report import Report
from .sources import read_lines
from .standoff import Link, Mark, annotate

SUFFIXES = (".pubtator", ".txt")
_PASSAGE = re.compile(r"([^\t|]+)\|([a-zA-Z]+)\|(.*)")
_NUMBER = re.compile(r"-?\d{1,12}")


def read(path: Path, report: Report) -> Iterator[Record]:
    for _, lines in groupby(_numbered(path), key=lambda item: item[0]):
        yield _document([line[1:] for line in lines], report)


def _numbered(path: Path) -> Iterator[tuple[int, str, str]]:
    """The lines with their document's number. Each title starts one, blank line or not."""
    number = 0
    for where, line in read_lines(path):
        passage = _PASSAGE.fullmatch(line)
        number += passage is not None and passage[2].lower() == "t"
        if line.strip():
            yield number, where, line


def _document(lines: list[tuple[str, str]], report: Report) -> Record:
    title = _PASSAGE.fullmatch(lines[0][1])
    if title is None:
        raise RknnError(
            f"{lines[0][0]}: a PubTator document starts with ID|t|title. Remove what comes before "
            "that line, or check the format."
        )
    id = title[1].strip()
    passages, marks, links = [], [], []
    for where, line in lines:
        passage = _PASSAGE.fullmatch(line)
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        numbers = [int(cell) for cell in cells[1:3] if _NUMBER.fullmatch(cell)]
        if passage:
            passages.append(passage[3])
        elif len(cells) >= 5 and len(numbers) == 2:
            claim = Claim(f"{where}, columns 2 and 3", ((numbers[0], numbers[1]),), cells[3])
            marks.append(Mark(claim, cells[4], concept="".join(cells[5:6])))
        elif len(cells) >= 4 and not _NUMBER.fullmatch(cells[1]):
            links.append(Link(where, cells[2], cells[3], cells[1], False, by_concept=True))
        else:
            raise RknnError(
                f"{where}: expected a mention (ID, start, end, text, type, concept) or a relation "
                "(ID, type, concept, concept), separated by tabs. Correct the line."
            )
        if (own := passage[1].strip() if passage else cells[0]) != id:
            raise RknnError(
                f"{where}: this line is for document {own}, but follows the title of {id}. Move "
                "it, or correct its id."
            )
    # White space after the title may have been counted, or may have been added since.
    texts = [" ".join(passages), " ".join(map(str.rstrip, passages))]
    claims = [mark.claim for mark in marks]
    text = next((text for text in texts if fits(text, claims)), texts[0])
    return annotate(Record(lines[0][0], text, id), marks, links, report)
