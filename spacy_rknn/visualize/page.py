"""Putting records and the files in `static/` together as one HTML page."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from spacy.tokens import Doc

from ..files import replacing
from ..formats.json_record import Json, to_records
from .payload import payload, title

_SCRIPTS = (
    "dom", "geometry", "place", "route", "model", "text", "links", "viewport", "shapes", "graph",
    "lists", "app",
)  # fmt: skip


class Page(str):
    """An HTML page. Save it to a file, or leave it as the last value of a notebook cell."""

    def _repr_html_(self) -> str:
        # The frame keeps the page's scripts, styles and ids apart from the notebook's. The
        # <div> is there because IPython.display.HTML warns of markup that is only a frame.
        return (
            f'<div><iframe sandbox="allow-scripts" title="spacy-rknn" srcdoc="{html.escape(self)}" '
            'style="width:100%;height:900px;border:1px solid #8884;border-radius:8px;'
            'box-sizing:border-box"></iframe></div>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Keep a notebook from saving the page a second time, as plain text."""
        printer.text(f"<HTML page of {len(self):,} characters>")


def render(docs: Doc | Iterable[Doc], *, extension: str = "relations") -> Page:
    """One page that shows the Doc or Docs, with the relations of `Doc._.<extension>`."""
    return Page("".join(_parts(to_records(docs, extension, "render"))))


def write_html(records: Iterable[Json], path: str | Path) -> None:
    """Write the page for `to_json` records, holding one of them in memory at a time."""
    with replacing(Path(path)) as scratch, scratch.open("w", encoding="utf-8", newline="") as out:
        out.writelines(_parts(records))


def _parts(records: Iterable[Json]) -> Iterator[str]:
    style = _static("page.css")
    script = "\n".join(_static(f"{name}.js") for name in _SCRIPTS)
    before, after = _static("page.html").split("$documents")
    yield Template(before).substitute(
        style=style, style_hash=_digest(style), script_hash=_digest(script)
    )
    for record in records:
        yield _data_block("title", title(record)) + _data_block("document", payload(record))
    yield Template(after).substitute(script=script)


def _data_block(kind: str, value: object) -> str:
    """With no "<" in it, nothing in the data can end the element or open a comment."""
    data = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{data}</script>\n'


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    """How a Content-Security-Policy names the one script, or style sheet, that may run."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
