"""CoNLL-U's lines as documents of words with their places in a naturally spaced text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..annotations.records import Offsets
from ..errors import RknnError
from .record import Record, Syntax, cover
from .sources import read_lines, stem

_COMMENT = re.compile(r"#\s*(newdoc|newpar|global\.Entity)(?:\s+id)?\s*(?:=(.*))?")
_UPOS = re.compile(
    "ADJ|ADP|ADV|AUX|[CS]?CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X|SPACE"
)
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")


@dataclass
class Word:
    """A syntactic word. The parts of a contraction that do not spell it share its offsets."""

    where: str
    form: str
    offsets: Offsets
    syntax: Syntax  # its head is a place in the document's words


@dataclass
class Treebank:
    """One document."""

    where: str
    id: str
    entity_fields: list[str] | None
    words: list[Word] = field(default_factory=list)
    sentences: list[Offsets] = field(default_factory=list)
    # Each `Entity=` value, its place, and the words of its line: none for an empty node.
    brackets: list[tuple[str, str, range]] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    gap: str = ""

    def write(self, form: str, misc: dict[str, str]) -> int:
        """Add a token to the text, and return where it starts."""
        gap = "\n\n" if self.gap == "\n\n" or misc.get("NewPar") == "Yes" else self.gap
        self.pieces.append(gap + form if self.pieces else form)
        self.length += len(self.pieces[-1])
        self.gap = "" if misc.get("SpaceAfter") == "No" else " "
        return self.length - len(form)

    def record(self) -> Record:
        """One token for the words that share their offsets, annotated as the highest of them."""
        tokens: dict[Offsets, Word] = {}
        for i, word in enumerate(self.words):
            head = word.syntax.head
            if head is None or head == i:
                tokens[word.offsets] = word
            elif self.words[head].offsets != word.offsets:
                tokens.setdefault(word.offsets, word)
        places = {offsets: i for i, offsets in enumerate(tokens)}
        syntax = [
            s if s.head is None else s._replace(head=places[self.words[s.head].offsets])
            for s in (word.syntax for word in tokens.values())
        ]
        text = "".join(self.pieces)
        return Record(self.where, text, self.id, list(tokens), syntax, self.sentences)


def read_treebanks(path: Path) -> Iterator[Treebank]:
    document = Treebank(str(path), stem(path), None)
    rows: list[tuple[str, list[str]]] = []
    for where, line in [*read_lines(path), (str(path), "")]:
        if line.strip() and not line.startswith("#"):
            rows.append((where, line.rstrip().split("\t")))
            continue
        if rows:
            _add_sentence(document, rows)
            rows = []
        if comment := _COMMENT.fullmatch(line.strip()):
            value = (comment[2] or "").strip()
            if comment[1] == "newpar":
                document.gap = "\n\n"
            elif comment[1] == "global.Entity":
                document.entity_fields = value.split("-")
            else:
                if document.words:
                    yield document
                document = Treebank(where, value or stem(path), document.entity_fields)
    if document.words:
        yield document


def _add_sentence(document: Treebank, rows: list[tuple[str, list[str]]]) -> None:
    words = document.words
    first = len(words)
    surface, surface_start, surface_size, surface_end = "", 0, 0, 0
    for where, cells in rows:
        if len(cells) != 10 or not (id := _ID.fullmatch(cells[0])) or not cells[1].strip():
            raise RknnError(
                f"{where}: expected CoNLL-U's ten tab-separated columns, starting with a word's "
                "number and form. Correct the line, or check the format."
            )
        misc = dict(item.partition("=")[::2] for item in cells[9].split("|"))
        before = len(words)
        if id[2] == "-":
            if not surface_end < int(id[1]) == len(words) - first + 1 < int(id[3]) < len(rows):
                raise RknnError(
                    f"{where}: {cells[0]} is not a range of the next words. Correct it."
                )
            surface, surface_start = cells[1], document.write(cells[1], misc)
            surface_size, surface_end = int(id[3]) - int(id[1]) + 1, int(id[3])
        elif not id[2]:
            number = int(id[1])
            if number != len(words) - first + 1:
                raise RknnError(
                    f"{where}: expected word {len(words) - first + 1}, not {number}. Number each "
                    "sentence's words from 1, with a blank line between sentences."
                )
            start = surface_start if number <= surface_end else document.write(cells[1], misc)
            syntax = _syntax(cells, first, len(words), where)
            words.append(Word(where, cells[1], (start, document.length), syntax))
            if number == surface_end:
                _spread(words[-surface_size:], surface)
        if "Entity" in misc:
            document.brackets.append((misc["Entity"], where, range(before, len(words))))
    _check_tree(words, first)
    if len(words) > first:
        document.sentences.append(cover(word.offsets for word in words[first:]))


def _spread(parts: list[Word], surface: str) -> None:
    """Give each part of a multiword token its own characters, if together they spell it."""
    if "".join(part.form for part in parts) == surface:
        start = parts[0].offsets[0]
        for part in parts:
            part.offsets = (start, start := start + len(part.form))


def _syntax(cells: list[str], first: int, place: int, where: str) -> Syntax:
    lemma, pos, tag, morph, head, dep = ("" if cell == "_" else cell for cell in cells[2:8])
    if pos and not _UPOS.fullmatch(pos):
        raise RknnError(
            f"{where}: '{pos}' is not a universal part of speech. Correct it, or use _."
        )
    if morph and any(feature.count("=") != 1 for feature in morph.split("|")):
        raise RknnError(f"{where}: the features '{morph}' are not Name=Value pairs. Correct them.")
    if not re.fullmatch(r"\d{0,9}", head):
        raise RknnError(f"{where}: the head '{head}' is not a word's number. Correct it, or use _.")
    if not head:
        return Syntax(lemma, pos, tag, morph, None, dep)
    if int(head) == 0:
        return Syntax(lemma, pos, tag, morph, place, "ROOT")
    return Syntax(lemma, pos, tag, morph, first + int(head) - 1, dep or "dep")


def _check_tree(words: list[Word], first: int) -> None:
    rooted: set[int] = set()
    for i in range(first, len(words)):
        path = set()
        while i not in rooted and (head := words[i].syntax.head) not in (None, i):
            assert head is not None
            path.add(i)
            if head >= len(words) or head in path:
                raise RknnError(
                    f"{words[i].where}: the head {head - first + 1} is not in the sentence, or "
                    "closes a cycle. Correct it."
                )
            i = head
        rooted |= path
