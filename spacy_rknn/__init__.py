"""Document-level relations and event coreference for spaCy.

spaCy imports this package whenever it makes a pipeline, so importing it loads no weights and
registers no extension.
"""

from .annotations.combine import merge_docs, slice_doc
from .annotations.extensions import register
from .annotations.records import Coverage
from .annotations.views import Entity, EventPronoun, Relation
from .errors import RknnError
from .export import from_json, to_json, to_networkx
from .resolve import resolve_text
from .visualize import render

__all__ = [
    "Coverage",
    "Entity",
    "EventPronoun",
    "Relation",
    "RknnError",
    "from_json",
    "merge_docs",
    "register",
    "render",
    "resolve_text",
    "slice_doc",
    "to_json",
    "to_networkx",
]
