"""brat standoff: a `.ann` file beside each `.txt` file."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from ..annotations.records import linked_id
from ..errors import RknnError
from .offsets import AFTER_BOM, Claim, fits
from .record import Record
from .report import Report
from .sources import find_above, find_beside, read_bytes, read_lines, read_text, search_folder, stem
from .standoff import Link, Mark, annotate

SUFFIXES = (".ann",)
MAX_SET = 100  # a set's relations are all its pairs

_PIECE = r"\d{1,12} \d{1,12}"
_LINES = {
    "T": (rf"(\S+)\s+(\S+) ({_PIECE}(?:; ?{_PIECE})*)(?:\s+(.*))?", "T1\tType 0 4\ttext"),
    "R": (r"(\S+)\s+(\S+) (\S+?):(\S+) (\S+?):(\S+)(?:\t.*)?", "R1\tType Arg1:T1 Arg2:T2"),
    "N": (r"(\S+)\s+\S+ (\S+) (\S+)(?:\s.*)?", "N1\tReference T1 Source:id\tname"),
    "E": (r"(\S+)\s+\S+:(\S+)(?:\s.*)?", "E1\tType:T1 Role:T2"),
    "*": (r"(\S+)\s+(\S+) (\S+(?: \S+)+)(?:\t.*)?", "*\tEquiv T1 T2"),
}
_UNREAD = {"A": "attributes", "M": "attributes", "#": "notes", "E": "events"}

Lines = dict[str, list[tuple[str, tuple[str, ...]]]]


def read(path: Path, report: Report) -> Iterator[Record]:
    annotations, source = (find_beside(path, stem(path) + end) for end in (".ann", ".txt"))
    if annotations is None or source is None:
        raise RknnError(
            f"{path}: brat needs both {stem(path)}.ann and {stem(path)}.txt in one folder. Add "
            "the missing one."
        )
    lines = _parse(annotations, report)
    triggers = {fields[0]: fields[1] for _, fields in lines["E"]}
    marks: dict[str, Mark] = {}
    for where, (key, label, offsets, quote) in lines["T"]:
        if key in marks:
            raise RknnError(f"{where}: the id {key} is used twice. Give each mention its own.")
        pieces = tuple((int(a), int(b)) for a, b in map(str.split, offsets.split(";")))
        marks[key] = Mark(Claim(f"{where}, offsets of {key}", pieces, quote), label, key)

    def mention(key: str, where: str) -> str:
        if (key := triggers.get(key, key)) not in marks:
            raise RknnError(f"{where}: no mention has the id {key}. Correct the id.")
        return key

    symmetric = _symmetric_labels(path)
    links, same = [], []
    for where, (_, label, role, head, other_role, tail) in lines["R"]:
        if (role.lower(), other_role.lower()) == ("arg2", "arg1"):
            head, tail = tail, head
        ends = mention(head, where), mention(tail, where)
        links.append(Link(where, *ends, label, label not in symmetric))
    for where, (_, label, members) in lines["*"]:
        keys = [mention(key, where) for key in members.split()]
        if label.lower() == "equiv":
            same += [(keys[0], key) for key in keys]
        elif len(keys) <= MAX_SET:
            links += [Link(where, *ends, label, False) for ends in combinations(keys, 2)]
        else:
            raise RknnError(f"{where}: a set may have at most {MAX_SET} members. Split it.")
    for where, (_, target, concept) in lines["N"]:
        key = mention(target, where)
        if linked_id(concept.rpartition(":")[2]):
            marks[key] = marks[key]._replace(kb_id=marks[key].kb_id or concept)
            same.append((key, f"concept {concept}"))
    groups = _groups(same)
    grouped = [mark._replace(group=groups.get(key)) for key, mark in marks.items()]
    record = Record(str(annotations), read_text(source), stem(path))
    claims = [mark.claim for mark in grouped]
    bom = read_bytes(source).startswith(BOM_UTF8) and fits(record.text, claims, AFTER_BOM)
    yield annotate(record, grouped, links, report, AFTER_BOM if bom else None)


def report_unread(folder: Path, report: Report) -> None:
    for text in search_folder(folder, [".txt"]):
        if find_beside(text, stem(text) + ".ann") is None:
            report.skip("documents", "no .ann file beside the text", str(text))


def _parse(path: Path, report: Report) -> Lines:
    """The fields of each line, by the line's kind."""
    lines: Lines = defaultdict(list)
    for where, line in read_lines(path):
        if not (line := line.strip()):
            continue
        kind = line[0]
        if kind in _UNREAD:
            report.skip(_UNREAD[kind], "not used in training", where)
            if kind not in _LINES:
                continue
        pattern, example = _LINES.get(kind, _LINES["T"])
        if kind not in _LINES or not (match := re.fullmatch(pattern, line)):
            raise RknnError(f"{where}: expected a line such as {example!r}. Correct the line.")
        lines[kind].append((where, match.groups("")))
    return lines


def _symmetric_labels(path: Path) -> set[str]:
    config = find_above(path, "annotation.conf")
    pattern = r"^[ \t]*([^\s#]+)[ \t].*<REL-TYPE>:\S*\bsymmetric"
    return set(re.findall(pattern, read_text(config), re.MULTILINE)) if config else set()


def _groups(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """For each item of the pairs, one item that stands for all those connected to it."""
    sets = DisjointSet(item for pair in pairs for item in pair)
    for pair in pairs:
        sets.merge(*pair)
    return {item: sets[item] for item in sets}
