"""Document-level relations and event coreference for spaCy.

spaCy imports this package whenever it makes a pipeline, so importing it loads no weights and
registers no extension.
"""

from .annotations.extensions import register
from .annotations.records import Coverage
from .annotations.views import Entity, EventPronoun, Relation
from .errors import RknnError
from .resolve import resolve_text
from .visualize import render

__all__ = [
    "Coverage",
    "Entity",
    "EventPronoun",
    "Relation",
    "RknnError",
    "register",
    "render",
    "resolve_text",
]
