"""`spacy-rknn init-config`: a training config that needs no editing."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ..errors import RknnError
from ..files import replacing


def init_config(
    output: Annotated[
        Path, typer.Argument(metavar="OUT.cfg", help="The file to write, or - to print it.")
    ],
    component: Annotated[str, typer.Option(help="relations, events or both.")] = "relations",
    preset: Annotated[
        str | None,
        typer.Option(
            help="finetune, fast, transformer or paper.  "
            "[default: finetune, or transformer with --encoder]"
        ),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="transformer: a Hugging Face model's name or folder.")
    ] = None,
    vectors: Annotated[
        str | None, typer.Option(help="fast, paper: a spaCy pipeline with static word vectors.")
    ] = None,
    lang: Annotated[str, typer.Option(help="The corpus's language.")] = "en",
    gpu: Annotated[
        bool, typer.Option("--gpu/--cpu", help="Train longer, in larger batches, on a GPU.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an existing file that differs.")
    ] = False,
) -> None:
    """Write a config for `spacy train`."""
    from ..training.presets import render_config

    preset = preset or ("transformer" if encoder else "finetune")
    config = render_config(component, preset, lang=lang, encoder=encoder, vectors=vectors, gpu=gpu)
    if output == Path("-"):
        print(config, end="")
        return
    if output.is_dir():
        raise RknnError(f"{output} is a folder. Name a file, such as {output / 'config.cfg'}.")
    if output.is_file() and not force and output.read_bytes() not in (b"", config.encode()):
        raise RknnError(f"{output} exists and differs. Name another file, or pass --force.")
    with replacing(output) as scratch:
        scratch.write_bytes(config.encode())
    print(f"Wrote {output}. Train with:")
    print(
        f"spacy train {shlex.quote(str(output))} --output training "
        f"--paths.train train.spacy --paths.dev dev.spacy{' --gpu-id 0' * gpu}"
    )
