"""One text's entities and facts, from the table's names and a model's mentions."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from ...annotations.records import EntityRecord, Fact, Graph, Mention, make_entity
from ...pipeline.relations.mentions import SPACY_TYPES
from .knowledge import Knowledge, shared
from .names import Match, pieces_of

UNTYPED = "ENTITY"
MOST_NAMESAKES = 16  # past this, a name stands only for a thing that the text also names otherwise
_LAST_WORD = re.compile(r"\b(\w+) \Z")


def label_text(text: str, knowledge: Knowledge, detected: Sequence[Mention] = ()) -> Graph:
    """`detected` are a model's mentions. They lend their types, and join in where the table has
    no name, as examples of entities that stand in no relation."""
    detected = [m._replace(label=_type_name(m.label, knowledge)) for m in detected]
    matches = _longest(text, knowledge.names.find(text))
    if not detected:
        matches = [m for m in matches if not _ends_another_name(text, m, knowledge)]
    groups: defaultdict[Hashable, list[Mention]] = defaultdict(list)
    links = _link(matches, knowledge)
    over: list[Mention | None] = [None] * len(text)
    for mention in detected:
        over[mention.start : mention.end] = [mention] * (mention.end - mention.start)
    replaced = set()
    for match, thing in zip(matches, links):
        touched = [m for m in dict.fromkeys(over[match.start : match.end]) if m]
        if touched and _is_part(text, match, touched[0]):
            continue
        replaced.update(touched)
        label = touched[-1].label if touched else ""
        key = _key(text, match.start, match.end) if thing is None else thing
        groups[key].append(Mention(match.start, match.end, label))
    for mention in detected:
        if mention not in replaced:
            groups[_key(text, mention.start, mention.end)].append(mention)
    _join_surnames(text, groups)
    keys = sorted(groups, key=lambda key: min(groups[key]))
    places = {key: place for place, key in enumerate(keys) if isinstance(key, int)}
    facts = (Fact(places[h], places[t], r) for h, t, r in knowledge.facts_among(places.keys()))
    entities = (_entity(text, key, groups[key], knowledge) for key in keys)
    return Graph(tuple(entities), tuple(sorted(facts)))


def _type_name(label: str, knowledge: Knowledge) -> str:
    """spaCy's English labels become the component's own, unless the table uses them."""
    return label if label in knowledge.types else SPACY_TYPES.get(label, label)


def _key(text: str, start: int, end: int) -> str:
    return " ".join(pieces_of(text[start:end])).lower()


def _longest(text: str, matches: Iterable[Match]) -> list[Match]:
    taken, kept = bytearray(len(text)), []
    for match in sorted(matches, key=lambda m: m.start - m.end):
        if not any(taken[match.start : match.end]):
            taken[match.start : match.end] = b"\1" * (match.end - match.start)
            kept.append(match)
    return sorted(kept, key=lambda m: m.start)


def _ends_another_name(text: str, match: Match, knowledge: Knowledge) -> bool:
    """Whether an alias follows a capitalised word, as Marie's "Curie" does in "Pierre Curie"."""
    before = _LAST_WORD.search(text[max(0, match.start - 40) : match.start])
    return (
        before is not None
        and before[1].istitle()
        and before[1].lower() not in knowledge.names.stop_words
        and not (len(match.things) <= MOST_NAMESAKES and any(match.things.values()))
    )


def _link(matches: Sequence[Match], knowledge: Knowledge) -> list[int | None]:
    """The thing that each match stands for, or None where the text does not settle it.

    Of namesakes, one with a fact about another thing in the text wins; then one whose own name
    this is, then one whose own name is elsewhere in the text, then the one with most such facts.
    """
    names = {id(match.things): match.things for match in matches}
    few = [things for things in names.values() if len(things) <= MOST_NAMESAKES]
    possible = {thing for things in few for thing in things}
    named = {thing for things in few for thing, is_name in things.items() if is_name}
    support: Counter[int] = Counter()
    for head, tail, _ in knowledge.facts_among(possible):
        support.update((head, tail))
    chosen: dict[int, int | None] = {}
    for key, things in names.items():
        options = shared(things.keys(), possible)
        ranks = [(support[t] > 0, things[t], t in named, support[t]) for t in options]
        top = max(ranks, default=None)
        best = [thing for thing, rank in zip(options, ranks) if rank == top]
        chosen[key] = best[0] if len(best) == 1 else None
    return [chosen[id(match.things)] for match in matches]


def _is_part(text: str, match: Match, mention: Mention) -> bool:
    """Whether the match is only a part of a longer name, as "York" is of "New York Times"."""
    if mention.start > match.start or mention.end < match.end:
        return False
    rest = pieces_of(f"{text[mention.start : match.start]} {text[match.end : mention.end]}")
    return any(p[0].isupper() or p[0].isdigit() for p in rest if p != "The")


def _join_surnames(text: str, groups: dict[Hashable, list[Mention]]) -> None:
    """An unlinked "Curie" joins the text's only person whose name ends so."""
    bearers: defaultdict[str, set[Hashable]] = defaultdict(set)
    for key, mentions in groups.items():
        for mention in mentions:
            *given, surname = _key(text, mention.start, mention.end).split() or [""]
            if given and mention.label in ("PER", "PERSON"):
                bearers[surname].add(key)
    for surname, keys in bearers.items():
        if len(keys) == 1 and surname in groups and surname not in keys:
            groups[keys.pop()] += groups.pop(surname)


def _entity(
    text: str, key: Hashable, mentions: Sequence[Mention], knowledge: Knowledge
) -> EntityRecord:
    thing = knowledge.things[key] if isinstance(key, int) else None
    votes = Counter(m.label for m in mentions if m.label).most_common(1)
    label = (thing and thing.type) or (votes[0][0] if votes else UNTYPED)
    typed = sorted(m._replace(label=label) for m in mentions)
    return make_entity(text, typed, thing.kb_id if thing else None)
