"""Files in: one module per corpus format."""

from .corpus import FORMATS, read_corpus
from .report import Report

__all__ = ["FORMATS", "Report", "read_corpus"]
