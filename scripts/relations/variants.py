"""Other forms of a labelled document: as people space it, renamed or joined."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sacremoses import MosesDetokenizer
from spacy.lang.en.stop_words import STOP_WORDS

from .samples import Sample

_MOSES = MosesDetokenizer("en")
_NAMED = ("PER", "ORG", "LOC")
_WELL_KNOWN = 6  # documents


def detokenised(sample: Sample, *, join_hyphens: bool = False) -> Sample:
    """Spaced as sacremoses spaces it, which leaves "Jean - Paul" apart unless told otherwise."""
    text, place, spaces = _MOSES.detokenize(sample.words, unescape=False), 0, []
    for word in sample.words:
        found = text.find(word, place, place + len(word) + 1)
        place = max(found, place) + len(word)
        spaces.append(text[place : place + 1] == " ")
    for i, word in enumerate(sample.words[1:-1], 1):
        between_digits = sample.words[i - 1].isdigit() and sample.words[i + 1].isdigit()
        if join_hyphens and (word == "-" or (word == "–" and between_digits)):
            spaces[i - 1] = spaces[i] = False
    return replace(sample, spaces=spaces)


def lowercased(sample: Sample) -> Sample:
    return replace(sample, words=[word.lower() for word in sample.words])


class Renamer:
    """Gives people, towns and organisations other names, each word the same way throughout.

    Ordinary words ("River", "University") and well-known places, such as countries, stay.
    """

    def __init__(self, samples: Iterable[Sample]) -> None:
        self.ordinary: Counter[str] = Counter()
        self.places: Counter[str] = Counter()
        self.pools: defaultdict[str, list[str]] = defaultdict(list)
        self.countries: set[str] = set()
        samples = list(samples)
        for sample in samples:
            self.ordinary.update({word for word in sample.words if word.islower()})
            self.places.update({word for word, kind in _name_words(sample) if kind == "LOC"})
            for fact in sample.facts:
                if fact.label in ("country", "country of citizenship"):
                    for m in sample.entities[fact.tail]:
                        self.countries.update(sample.words[m.start : m.end])
        for sample in samples:
            for word, kind in self.renamable(sample, keep_well_known=True).items():
                self.pools[kind].append(word)

    def renamable(self, sample: Sample, *, keep_well_known: bool) -> dict[str, str]:
        """The words to rename, each with its kind: given (a first name), PER, ORG or LOC."""
        found: dict[str, str] = {}
        for word, kind in _name_words(sample):
            person = kind in ("given", "PER")
            common = self.ordinary[word.lower()] >= (25 if person else 3)
            known = word in self.countries and (not person or self.places[word] >= _WELL_KNOWN)
            known |= keep_well_known and not person and self.places[word] >= _WELL_KNOWN
            if not (common or known or word.isupper() or word.lower() in STOP_WORDS):
                found.setdefault(word, kind)
        return found

    def __call__(self, sample: Sample, rng: random.Random) -> Sample:
        def invent(kind: str) -> str:
            a, b = rng.choices(self.pools[kind], k=2)
            if rng.random() < (0.7 if kind == "given" else 0.4):
                return a
            return a[: rng.randint(2, max(2, len(a) - 2))] + b[rng.randint(1, len(b) - 1) :].lower()

        return self.rename(sample, invent, keep_well_known=rng.random() < 0.6)

    def rename(
        self, sample: Sample, invent: Callable[[str], str], *, keep_well_known: bool
    ) -> Sample:
        """`invent` gives a new word of a kind."""
        new: dict[str, str] = {}
        for word, kind in self.renamable(sample, keep_well_known=keep_well_known).items():
            while (name := invent(kind)) in sample.words or name in new.values():
                pass
            new[word] = name
        return replace(sample, words=[new.get(word, word) for word in sample.words])


def _name_words(sample: Sample) -> Iterable[tuple[str, str]]:
    for mention in (m for entity in sample.entities for m in entity if m.label in _NAMED):
        words = sample.words[mention.start : mention.end]
        for i, word in enumerate(words):
            if len(word) > 2 and word.isalpha() and word[0].isupper():
                given = mention.label == "PER" and i < len(words) - 1
                yield word, "given" if given else mention.label


def joined(samples: Sequence[Sample]) -> Sample:
    """One after another. Entities with the same fullest name and type become one."""
    whole = Sample(" + ".join(s.id for s in samples), [], [], [], [], [], True)
    seen: dict[tuple[str, ...], int] = {}
    for sample in samples:
        base = len(whole.words)
        whole.words.extend(sample.words)
        whole.spaces.extend([*sample.spaces[:-1], True])
        whole.sentence_starts.extend(base + i for i in sample.sentence_starts)
        sample = sample.moved(lambda first, end, base=base: (base + first, base + end))
        numbers, earlier = [], dict(seen)
        for entity in sample.entities:
            name = max(((m.label, *whole.words[m.start : m.end]) for m in entity), key=len)
            if (number := earlier.pop(name, None)) is None:
                number = seen[name] = len(whole.entities)
                whole.entities.append([])
            whole.entities[number].extend(entity)
            numbers.append(number)
        whole.facts.extend(
            f._replace(head=numbers[f.head], tail=numbers[f.tail]) for f in sample.facts
        )
    facts = {fact[:3]: fact for fact in sorted(whole.facts, key=lambda fact: fact.score)}
    return replace(whole, facts=list(facts.values()), complete=all(s.complete for s in samples))


def mixtures(samples: Sequence[Sample], count: int, rng: random.Random) -> list[Sample]:
    """Texts that change their subject, as the windows of a long document do."""
    return [joined(rng.sample(samples, rng.choice([2, 2, 3]))) for _ in range(count)]
