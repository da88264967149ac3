"""Reading `.spacy` files as examples, with or without their entities given."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..annotations import store
from ..errors import RknnError
from ..formats.docbin import read_docs


@registry.readers("spacy-rknn.Corpus.v1")
def create_corpus_reader(
    path: Path | None, entities: str = "predicted", limit: int = 0
) -> Callable[[Language], Iterable[Example]]:
    """Like `spacy.Corpus.v1`, but `entities = "gold"` gives the pipeline each Doc's entities."""
    if path is None:
        raise RknnError("A corpus has no path. Pass --paths.train FILE and --paths.dev FILE.")
    return lambda nlp: islice(read_examples(nlp, path, entities), limit or None)


def read_examples(nlp: Language, path: Path | str, entities: str) -> Iterator[Example]:
    """The pipeline sees only the text, and the gold entities if `entities` is "gold"."""
    if entities not in ("gold", "predicted"):
        raise RknnError(f"entities must be 'gold' or 'predicted', not {entities!r}.")
    for reference in read_docs(Path(path), nlp.vocab):
        doc = nlp.make_doc(reference.text)
        if entities == "gold" and (given := store.ENTITIES.read(reference)) is not None:
            store.ENTITIES.write(doc, given)
        yield Example(doc, reference)
