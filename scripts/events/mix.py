"""A corpus reader for `spacy train --code`: several files, each a number of times an epoch."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from spacy_rknn.training.corpus import read_examples


@registry.readers("events.Mix.v1")
def create_mix(folder: Path, repeats: dict[str, int]) -> Callable[[Language], Iterator[Example]]:
    def read(nlp: Language) -> Iterator[Example]:
        for name, times in repeats.items():
            if times:
                for example in read_examples(nlp, Path(folder, f"{name}.spacy"), "predicted"):
                    yield from [example] * times

    return read
