"""Choosing and running the writer of a format."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ..errors import RknnError
from ..formats.json_record import Json

FORMATS = ("jsonl", "csv", "spacy", "graphml", "turtle", "neo4j")  # each names its module
SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".spacy": "spacy",
    ".graphml": "graphml",
    ".ttl": "turtle",
}
_EXTRAS = {"graphml": "networkx", "turtle": "rdflib"}


def write_records(records: Iterable[Json], path: Path | str, format: str) -> None:
    """Write `to_json` records, whole or not at all. For neo4j, `path` is a folder."""
    check_format(format, Path(path))
    import_module(f"{__package__}.{format}").write(records, Path(path))


def check_format(format: str, path: Path | None = None) -> None:
    """Raise, before any work is done, if the format cannot be written, or not to `path`."""
    if format not in FORMATS:
        raise RknnError(f"There is no export format {format!r}. Choose from {', '.join(FORMATS)}.")
    if format in _EXTRAS:
        require_extra(_EXTRAS[format], f"The {format} format")
    if path is not None and path.exists() and path.is_dir() != (format == "neo4j"):
        wanted = "a folder" if format == "neo4j" else "a file"
        raise RknnError(f"{path} is not {wanted}, which {format} needs. Give another path.")


def require_extra(library: str, purpose: str) -> None:
    if find_spec(library) is None:
        raise RknnError(f"{purpose} needs {library}. Run: pip install 'spacy-rknn[{library}]'")
