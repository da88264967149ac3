"""Write a trained pipeline's components into the package as its bundled weights."""

from pathlib import Path

import spacy
import typer

from spacy_rknn.models import bundle
from spacy_rknn.pipeline.base import HeadedPipe


def main(pipeline: Path, folder: Path = bundle.FOLDER) -> None:
    for _, pipe in spacy.load(pipeline).pipeline:
        if isinstance(pipe, HeadedPipe):
            encoder = pipe.model.get_ref("tok2vec").shims[0]
            bundle.write_bundle(folder, pipe.bundle_name, pipe.cfg, encoder, pipe.head)


if __name__ == "__main__":
    typer.run(main)
