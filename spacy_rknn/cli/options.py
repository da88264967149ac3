"""Options that several commands have."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import RknnError
from ..formats.texts import TEXT_FORMATS

TextField = Annotated[str, typer.Option(help="The field or column with the text.")]
IdField = Annotated[str, typer.Option(help="The field or column with the id.")]
InputFormat = Annotated[
    str | None,
    typer.Option(help=f"One of {', '.join(TEXT_FORMATS)}. By default, each suffix decides."),
]


def check_json_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse an `--output` whose JSON would replace a corpus, whether or not it is being read."""
    if output is None:
        return
    read = output.exists() and any(p and p.exists() and output.samefile(p) for p in inputs)
    if read or output.is_dir() or output.suffix.lower() == ".spacy":
        raise RknnError(f"--output {output} is a folder or a corpus. Name a .json file.")
