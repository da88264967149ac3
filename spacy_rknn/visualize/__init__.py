"""A self-contained page that shows the text, its graph of relations and its event pronouns."""

from .page import Page, render, write_html

__all__ = ["Page", "render", "write_html"]
