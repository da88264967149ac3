"""What the event network sees of a Doc, besides its word vectors."""

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...annotations.words import Words
from ...models.shim import Spec
from ...nn.events.batch import FEATURE_VALUES, FEATURES, TAGS, Text
from ..tokens import EVENT_TYPES_KEY

EVENT_PRONOUNS = ("it", "this", "that")
OTHER_PRONOUNS = (
    *("he", "him", "his", "she", "her", "they", "them", "their", "its", "itself"),
    *("these", "those", "which"),
)
_STEM_LETTERS = 4
_WORD_BYTES = 16
_HELPING = [get_string_id(label) for label in ("aux", "aux:pass", "auxpass", "cop")]
_TAG_PLACES = np.zeros(max(IDS.values()) + 1, np.uint8)
_TAG_PLACES[[IDS[tag] for tag in TAGS]] = range(len(TAGS))


def make_text(words: Words, settings: Spec) -> Text:
    forms, places = np.unique(words.doc.to_array("LOWER")[words.rows], return_inverse=True)
    strings = [words.doc.vocab.strings[form] for form in forms.tolist()]
    stems = np.unique([string[:_STEM_LETTERS] for string in strings], return_inverse=True)[1]
    features = np.zeros((len(words), len(FEATURES)), np.uint8)
    for name in settings["features"]:
        features[:, FEATURES.index(name)] = _FEATURE_READERS[name](words.doc)[words.rows]
    before = np.arange(len(words))
    return Text(
        lengths=(len(words),),
        before=before,
        after=len(words) - 1 - before,
        sentence=words.sentence,
        form=places,
        stem=stems[places],
        characters=_characters(words) if settings["character_width"] else features[:, :0].copy(),
        features=features,
    )


def is_among(words: Words, forms: tuple[str, ...]) -> np.ndarray:
    """Which words are one of the lower-case `forms`, in any case."""
    wanted = np.array([get_string_id(form) for form in forms], np.uint64)
    return np.isin(words.doc.to_array("LOWER")[words.rows], wanted)


def is_punctuation(words: Words) -> np.ndarray:
    return words.doc.to_array("IS_PUNCT")[words.rows].astype(bool)


def coarse_tags(doc: Doc) -> np.ndarray:
    """Each token's place in TAGS. An auxiliary that heads its clause counts as a verb."""
    pos, dep = doc.to_array(["POS", "DEP"]).reshape(-1, 2).T
    tags = _TAG_PLACES[pos.astype(np.int64)]
    heads = (dep != 0) & ~np.isin(dep, np.array(_HELPING, np.uint64))
    tags[heads & (tags == TAGS.index("AUX"))] = TAGS.index("VERB")
    return tags


def _characters(words: Words) -> np.ndarray:
    spelled = [words.doc[row].text.encode(errors="replace") for row in words.rows.tolist()]
    return np.array(spelled, f"S{_WORD_BYTES}").view(np.uint8).reshape(-1, _WORD_BYTES)


def _value(name: str) -> int:
    return get_string_id(name) % (FEATURE_VALUES - 1) + 1 if name else 0


def _tenses(doc: Doc) -> np.ndarray:
    return np.array([_value("".join(token.morph.get("Tense", []))) for token in doc])


def _event_types(doc: Doc) -> np.ndarray:
    values = np.zeros(len(doc), np.uint8)
    for span in doc.spans.get(EVENT_TYPES_KEY, ()):
        values[span.start : span.end] = _value(span.label_)
    return values


def _text_types(doc: Doc) -> np.ndarray:
    return np.full(len(doc), _value(max(doc.cats, key=doc.cats.__getitem__, default="")))


_FEATURE_READERS = dict(zip(FEATURES, (coarse_tags, _tenses, _event_types, _text_types)))
