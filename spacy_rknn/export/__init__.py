"""Results out: JSON records, and the files and graphs that are made from them."""

from ..formats.json_record import from_json, to_json
from .networkx import to_networkx
from .writers import FORMATS, SUFFIXES, check_format, write_records

__all__ = [
    "FORMATS",
    "SUFFIXES",
    "check_format",
    "from_json",
    "to_json",
    "to_networkx",
    "write_records",
]
