"""Training targets that are worked out once, not once an epoch."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..annotations.words import Words


class TargetCache:
    """Keeps each reference Doc's targets for as long as that Doc lives and does not change."""

    def __init__(self) -> None:
        self._entries: WeakKeyDictionary[Doc, tuple[object, Any]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return TargetCache, ()

    def get(self, words: Words, reference: Doc, make: Callable[[Words, Doc], Any]) -> Any:
        gold = [value for value in reference.user_data.values() if isinstance(value, dict)]
        signature = (words.starts.tobytes(), words.sentence.tobytes(), gold)
        entry = self._entries.get(reference)
        if entry is None or entry[0] != signature:
            entry = self._entries[reference] = (signature, make(words, reference))
        return entry[1]
