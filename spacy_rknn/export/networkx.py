"""The corpus graph in NetworkX."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc

from ..formats.json_record import to_records
from .graph import Edge, Node, build_graph
from .writers import require_extra

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def to_networkx(docs: Doc | Iterable[Doc], extension: str = "relations") -> "MultiDiGraph":
    """The entities and relations of one Doc, or of many with their entities merged.

    A node's key is its name, numbered if an earlier node has it too: "Curie (2)". An edge's key is
    its label. An undirected relation is one edge, with `directed=False`.
    """
    require_extra("networkx", "to_networkx")
    import networkx

    corpus = build_graph(to_records(docs, extension, "to_networkx"))
    keys = _unique_names(corpus.nodes.values())
    graph: MultiDiGraph = networkx.MultiDiGraph()
    for node in corpus.nodes.values():
        graph.add_node(keys[node.id], id=node.id, **node_attributes(node))
    for edge in corpus.edges:
        ends = keys[edge.head], keys[edge.tail]
        key = None if graph.has_edge(*ends, edge.label) else edge.label
        graph.add_edge(*ends, key, **edge_attributes(edge))
    return graph


def node_attributes(node: Node) -> dict[str, Any]:
    return {
        "name": node.name,
        "type": node.type,
        "kb_id": node.kb_id,
        "aliases": node.aliases,
        "mentions": node.mentions,
        "documents": list(node.documents),
    }


def edge_attributes(edge: Edge) -> dict[str, Any]:
    return {
        "label": edge.label,
        "directed": edge.directed,
        "score": edge.score,
        "documents": list(edge.scores),
        "scores": list(edge.scores.values()),
        "evidence": [sentence._asdict() for sentence in edge.evidence],
    }


def _unique_names(nodes: Iterable[Node]) -> dict[str, str]:
    names = {node.id: node.name for node in nodes}
    taken, seen = set(names.values()), Counter[str]()
    for id, name in names.items():
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[id] = f"{name} ({seen[name]})"
    return names
