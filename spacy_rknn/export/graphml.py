"""The corpus graph as GraphML."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import networkx

from ..files import replacing
from ..formats.json_record import Json
from .graph import build_graph
from .networkx import edge_attributes, node_attributes

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(records: Iterable[Json], path: Path) -> None:
    corpus = build_graph(records)
    graph: networkx.MultiDiGraph = networkx.MultiDiGraph()
    for node in corpus.nodes.values():  # viewers show a node's `label`
        graph.add_node(node.id, **_scalars({"label": node.name} | node_attributes(node)))
    for edge in corpus.edges:
        graph.add_edge(edge.head, edge.tail, f"e{edge.id}", **_scalars(edge_attributes(edge)))
    with replacing(path) as scratch, scratch.open("wb") as file:
        networkx.write_graphml_xml(graph, file)  # write_graphml's bytes depend on having lxml


def _scalars(attributes: dict[str, Any]) -> dict[str, Any]:
    """GraphML has neither lists nor null."""
    scalars = {}
    for name, value in attributes.items():
        if isinstance(value, list):
            value = json.dumps(value, ensure_ascii=False)
        if value is not None:
            scalars[name] = _NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
    return scalars
