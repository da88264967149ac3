"""The corpus graph as a folder of files for `neo4j-admin database import`."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..files import replacing
from ..formats.json_record import Json
from .graph import Edge, Node, build_graph

# The importer cannot escape its array delimiter, and sentences hold its default, the semicolon.
# No text of the graph holds this character.
ARRAY_DELIMITER = "\x1f"
COMMAND = (
    "neo4j-admin database import full neo4j --array-delimiter=U+001F "
    "--nodes=nodes.csv --relationships=relationships.csv"
)
NODE_HEADER = (
    *("id:ID", ":LABEL", "name", "type", "kb_id"),
    *("aliases:string[]", "mentions:long", "documents:string[]"),
)
RELATIONSHIP_HEADER = (
    *(":START_ID", ":END_ID", ":TYPE", "label", "directed:boolean", "score:double"),
    *("documents:string[]", "scores:double[]", "evidence:string[]"),
    *("evidence_documents:string[]", "evidence_starts:long[]", "evidence_ends:long[]"),
)


def write(records: Iterable[Json], path: Path) -> None:
    """No file in the folder is replaced until all are written. Other files there are kept."""
    corpus = build_graph(records)
    with ExitStack() as stack:
        nodes, relationships, readme = (
            stack.enter_context(replacing(path / name))
            for name in ("nodes.csv", "relationships.csv", "import.txt")
        )
        _write_table(nodes, NODE_HEADER, map(_node_row, corpus.nodes.values()))
        _write_table(relationships, RELATIONSHIP_HEADER, map(_edge_row, corpus.edges))
        readme.write_bytes(f"{COMMAND}\n".encode())


def _write_table(path: Path, header: Sequence[str], rows: Iterable[list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def _node_row(node: Node) -> list[object]:
    labels = dict.fromkeys(filter(None, ["Entity", _identifier(node.type)]))
    return [
        *(node.id, _array(labels), node.name, node.type, node.kb_id),
        *(_array(node.aliases), node.mentions, _array(node.documents)),
    ]


def _edge_row(edge: Edge) -> list[object]:
    return [
        *(edge.head, edge.tail, _identifier(edge.label).upper() or "RELATED_TO", edge.label),
        *(str(edge.directed).lower(), edge.score),
        *(_array(edge.scores), _array(edge.scores.values())),
        *(
            _array(getattr(sentence, name) for sentence in edge.evidence)
            for name in ("text", "document", "start", "end")
        ),
    ]


def _array(items: Iterable[object]) -> str:
    return ARRAY_DELIMITER.join(map(str, items))


def _identifier(label: str) -> str:
    return "_".join(re.findall(r"\w+", label))
