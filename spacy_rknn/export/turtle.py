"""The corpus graph as RDF Turtle, with Wikidata's properties for the bundled labels."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path

from rdflib import RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.term import Identifier

from ..annotations.wikidata import PROPERTY_NAMES
from ..files import replacing
from ..formats.json_record import Json
from .graph import Edge, Node, build_graph, digest

WD = Namespace("http://www.wikidata.org/entity/")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
RKNN = Namespace("urn:spacy-rknn:term:")
ENTITY = Namespace("urn:spacy-rknn:entity:")
TYPE = Namespace("urn:spacy-rknn:type:")
RELATION = Namespace("urn:spacy-rknn:relation:")
FACT = Namespace("urn:spacy-rknn:fact:")
SOURCE = Namespace("urn:spacy-rknn:source:")
SENTENCE = Namespace("urn:spacy-rknn:sentence:")
PREFIXES = {
    **{"wd": WD, "wdt": WDT, "skos": SKOS, "rknn": RKNN, "entity": ENTITY, "type": TYPE},
    **{"relation": RELATION, "fact": FACT, "source": SOURCE, "sentence": SENTENCE},
}
SECTION_SIZE = 2000  # nodes and edges

_PROPERTIES = {name: id for id, name in PROPERTY_NAMES.items()} | {id: id for id in PROPERTY_NAMES}
_ITEM = re.compile(r"Q[1-9][0-9]*")
_ADDRESS = re.compile(r'https?://[^\x00-\x20<>"{}|^`\\]+')

Triple = tuple[URIRef, URIRef, Identifier]


def write(records: Iterable[Json], path: Path) -> None:
    """Turtle files can be joined end to end, so rdflib holds only a section at a time."""
    nodes, edges = build_graph(records)
    descriptions = chain(
        map(_node_triples, nodes.values()),
        (_edge_triples(edge, _iri(nodes[edge.head]), _iri(nodes[edge.tail])) for edge in edges),
    )
    with replacing(path) as scratch, scratch.open("wb") as file:
        while section := list(islice(descriptions, SECTION_SIZE)):
            graph = Graph(store="SimpleMemory", bind_namespaces="core")
            for prefix, namespace in PREFIXES.items():
                graph.bind(prefix, namespace)
            graph += chain.from_iterable(section)
            graph.serialize(file, format="turtle")


def _node_triples(node: Node) -> Iterator[Triple]:
    entity = _iri(node)
    yield entity, RDF.type, RKNN.Entity
    yield entity, RDFS.label, Literal(node.name)
    yield entity, RKNN.mentions, Literal(node.mentions)
    if node.type:
        yield entity, RDF.type, TYPE[_local_name(node.type)]
        yield TYPE[_local_name(node.type)], RDFS.label, Literal(node.type)
    if node.kb_id:
        yield entity, RKNN.kbId, Literal(node.kb_id)
    for alias in node.aliases:
        yield entity, SKOS.altLabel, Literal(alias)
    for document in node.documents:
        yield entity, RKNN.document, Literal(document)


def _edge_triples(edge: Edge, head: URIRef, tail: URIRef) -> Iterator[Triple]:
    """The plain triple, and an `rdf:Statement` about it that holds its score and sources."""
    known = _PROPERTIES.get(edge.label)
    predicate = WDT[known] if known else RELATION[_local_name(edge.label)]
    yield head, predicate, tail
    if not edge.directed:
        yield tail, predicate, head
    yield predicate, RDFS.label, Literal(PROPERTY_NAMES.get(edge.label, edge.label))
    fact = FACT[edge.id]
    yield fact, RDF.type, RDF.Statement
    yield fact, RDF.subject, head
    yield fact, RDF.predicate, predicate
    yield fact, RDF.object, tail
    yield fact, RKNN.directed, Literal(edge.directed)
    yield fact, RKNN.score, _decimal(edge.score)
    for document, score in edge.scores.items():
        source = SOURCE[digest(document, score)]
        yield fact, RKNN.source, source
        yield source, RKNN.document, Literal(document)
        yield source, RKNN.score, _decimal(score)
    for evidence in edge.evidence:
        sentence = SENTENCE[digest(*evidence)]
        yield fact, RKNN.evidence, sentence
        for name, value in evidence._asdict().items():
            yield sentence, RKNN[name], Literal(value)


def _iri(node: Node) -> URIRef:
    kb_id = node.kb_id or ""
    if _ITEM.fullmatch(kb_id):
        return WD[kb_id]
    return URIRef(kb_id) if _ADDRESS.fullmatch(kb_id) else ENTITY[node.id]


def _local_name(label: str) -> str:
    """A name that can follow a prefix, and that no other label gets."""
    escaped = re.sub(r"^[^A-Za-z]|[^A-Za-z0-9 _]|_", _escape, label)
    return escaped.replace(" ", "-") or "_"


def _escape(match: re.Match[str]) -> str:
    return "__" if match[0] == "_" else f"_{ord(match[0]):X}_"


def _decimal(score: float) -> Literal:
    """rdflib writes only seven digits of a double."""
    return Literal(Decimal(repr(score)))
