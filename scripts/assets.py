"""The model-labelled training data in assets/."""

import zlib
from pathlib import Path


def read_asset(name: str) -> list[str]:
    """The lines that are neither blank nor comments."""
    lines = (Path(__file__).parents[1] / "assets" / name).read_text("utf8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def checksum(text: str) -> str:
    """How an asset names a passage of someone else's text."""
    return f"{zlib.crc32(text.encode()):08x}"
