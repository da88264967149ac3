"""When entities of different documents are taken for the same thing by their names."""

import re
import unicodedata

_PEOPLE = frozenset({"", "per", "pers", "person", "persname", "peop", "people", "ps"})
_DATES = frozenset({"time", "date"})
_TITLES = """
    mr mrs ms miss mx dr doctor prof professor sir dame lord lady madame mme monsieur herr frau
    señor señora saint st rev reverend father brother sister bishop cardinal pope rabbi imam sheikh
    king queen prince princess duke duchess count countess baron emperor empress uncle aunt
    president vice prime minister chancellor secretary senator sen representative rep governor gov
    mayor ambassador chairman chief judge justice officer detective inspector coach
    general gen admiral colonel col major captain capt lieutenant lt sergeant sgt
"""
_PARTICLES = "bin da de del della den der di dos du el ibn la le ten ter van von"
_NOT_NAMES = frozenset(f"{_TITLES} {_PARTICLES}".split())

_PLAIN_MARKS = str.maketrans("‘’“”‐–—", "''\"\"---")
_BETWEEN_INITIALS = re.compile(r"(?<=\b\w\.) (?=\w\.)")
_IGNORED_MARKS = re.compile(r'[.,](?!\d)|"')
_PIECE = re.compile(r"\w+|\S")
_YEAR = re.compile(r"\d{3,4}")


def shared_name(name: str, label: str) -> str | None:
    """The name in the form that is compared, or None if it means nothing outside its document."""
    name = unicodedata.normalize("NFKC", name).casefold().translate(_PLAIN_MARKS)
    name = _IGNORED_MARKS.sub("", _BETWEEN_INITIALS.sub("", name)).removeprefix("the ")
    kind = label.casefold()
    if (kind in _PEOPLE and _is_bare(name)) or (kind in _DATES and not _YEAR.search(name)):
        return None
    return " ".join(_PIECE.findall(name)) or None


def _is_bare(name: str) -> bool:
    """Whether one word is left without titles, particles and a lone initial.

    The last word always counts, as King and Bishop are surnames too.
    """
    words = re.sub(r" ?([-']) ?", r"\1", name).split()
    if words[-1:] in (["jr"], ["sr"]):
        words.pop()
    before = [word for word in words[:-1] if word not in _NOT_NAMES]
    return len("".join(before)) < 2
