"""Fetch public corpora into a folder, or copy them from the folder that RKNN_CORPORA names.

A corpus appears only once its checksum is right. The checksum covers the names and the unzipped
contents of the files that are used, as hosts rebuild their archives.
"""

import argparse
import gzip
import hashlib
import os
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

GITHUB = "https://raw.githubusercontent.com"
REDOCRED = f"{GITHUB}/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data"
ECB = f"{GITHUB}/cltl/ecbPlus/3aa071e12fd08fc0705b16bb1841e7a9c5c22420/ECB%2B_LREC2014"


class Corpus(NamedTuple):
    """`files` matches the paths of the files that are used, within the corpus's folder."""

    urls: tuple[str, ...]
    files: str
    sha256: str


CORPORA = {
    "docred": Corpus(
        (
            "https://huggingface.co/datasets/thunlp/docred/resolve/main/data/train_annotated.json.gz",
        ),
        r"train_annotated\.json\.gz",
        "081f4c3b1c77c7d01fa795e9ecdfd5d2e29b4a82a42d42522c1dc47d63651a5f",
    ),
    "redocred": Corpus(
        (f"{REDOCRED}/dev_revised.json", f"{REDOCRED}/test_revised.json"),
        r"(dev|test)_revised\.json",
        "68a4d9507423d01b72c13e57c46dffe7e40dac63407671d661979d870e93ece7",
    ),
    "biored": Corpus(
        ("https://ftp.ncbi.nlm.nih.gov/pub/lu/BioRED/BIORED.zip",),
        r"(Train|Dev|Test)\.PubTator",
        "0123bd4df9d962dd4ae4a1907a96ed0f2d9f4e4f908efdeae366c6f857d4e4dd",
    ),
    "gum": Corpus(
        (
            "https://github.com/amir-zeldes/gum/archive/72ce5ac14978a324c2fd18d49484e65292cbe316.zip",
        ),
        r"splits\.md|dep/GUM_(?!reddit)\w+\.conllu",
        "c91843214b15c0d1dc2bac746e8dae71c886a193d2a53cf89738d417ca8162c7",
    ),
    "ecbplus": Corpus(
        (f"{ECB}/ECB%2B.zip", f"{ECB}/ECBplus_coreference_sentences.csv"),
        r"ECB\+/\d+/\w+\.xml|ECBplus_coreference_sentences\.csv",
        "025a74818ca34afcf3282c814819081277bc7b38c03d0f972fa778df803d4542",
    ),
}


def used_files(corpus: Corpus, folder: Path) -> list[str]:
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    return sorted(name for name in names if re.fullmatch(corpus.files, name))


def checksum(corpus: Corpus, folder: Path) -> str:
    digest = hashlib.sha256()
    for name in used_files(corpus, folder):
        with (gzip.open if name.endswith(".gz") else open)(folder / name, "rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def fetch(corpus: Corpus, target: Path, local: Path | None) -> None:
    """Make `target` hold the corpus, from the folder `local` if there is one."""
    if target.exists():
        if checksum(corpus, target) != corpus.sha256:
            raise ValueError(f"{target} has the wrong checksum. Remove it, and run this again")
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder = Path(scratch, "corpus")
        if local:
            for name in used_files(corpus, local):
                _write(folder / name, (local / name).read_bytes())
        else:
            for url in corpus.urls:
                _download(corpus, url, folder, Path(scratch, "download"))
        if checksum(corpus, folder) != corpus.sha256:
            source = local or " and ".join(corpus.urls)
            raise ValueError(f"the files from {source} are missing or have the wrong checksum")
        folder.rename(target)


def _download(corpus: Corpus, url: str, folder: Path, scratch: Path) -> None:
    with urlopen(url, timeout=60) as response, scratch.open("wb") as file:
        shutil.copyfileobj(response, file)
    if not url.endswith(".zip"):
        _write(folder / url.rpartition("/")[2], scratch.read_bytes())
        return
    with zipfile.ZipFile(scratch) as archive:
        for member in archive.namelist():
            if match := re.fullmatch(f"(?:[^/]+/)?({corpus.files})", member):
                _write(folder / match[1], archive.read(member))


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder to fill")
    parser.add_argument("names", nargs="+", choices=CORPORA)
    options = parser.parse_args()
    local = os.environ.get("RKNN_CORPORA")
    for name in options.names:
        try:
            fetch(CORPORA[name], options.output / name, Path(local, name) if local else None)
        except (OSError, EOFError, ValueError, zipfile.BadZipFile) as error:
            sys.exit(
                f"Cannot get {name}: {error}. RKNN_CORPORA may name a folder that holds an "
                f"unchanged copy as {name}/."
            )
        print(f"{options.output / name} is ready")


if __name__ == "__main__":
    main()
