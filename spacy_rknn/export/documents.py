"""What the exports share: naming documents, and text on one line."""

from collections.abc import Iterable, Iterator

from ..errors import RknnError
from ..formats.json_record import Json


def named_documents(records: Iterable[Json]) -> Iterator[tuple[str, Json]]:
    """Each record under its id, or under "#1", "#2" and so on by its place if it has none."""
    number, annotated = 0, False
    for number, record in enumerate(records, 1):
        annotated = annotated or record["relations"] is not None
        name = f"#{number}" if record["id"] is None else str(record["id"])
        yield encodable(name), record
    if number and not annotated:
        raise RknnError(
            "This export holds relations, and no document was annotated with any. Use a pipeline "
            "with rknn_relations, or keep events in the jsonl, spacy or html format."
        )


def encodable(id: str) -> str:
    """An id that is a file's name may hold bytes that are not UTF-8. They are spelled out."""
    return id.encode(errors="backslashreplace").decode()


def one_line(text: str) -> str:
    return " ".join(text.split())
