"""Reading and writing `.spacy` files with their stored annotations."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import RknnError
from ..files import replacing
from .sources import find_files


def write_docs(docs: Iterable[Doc], path: Path | str) -> int:
    """Write the Docs with their user data, whole or not at all, and return their number."""
    docbin = DocBin(store_user_data=True, docs=docs)
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(docbin.to_bytes())
    return len(docbin)


def read_docs(path: Path | str, vocab: Vocab) -> Iterator[Doc]:
    """The Docs in a `.spacy` file, or in all those under a folder in the order of their names."""
    for file in find_files(Path(path), (".spacy",)):
        data = file.read_bytes()
        try:
            yield from DocBin(store_user_data=True).from_bytes(data).get_docs(vocab)
        except Exception as error:  # zlib, msgpack, NumPy and spaCy each have their own
            raise RknnError(
                f"{file} is damaged, or is not a .spacy file. Make one with `spacy-rknn convert`."
            ) from error
