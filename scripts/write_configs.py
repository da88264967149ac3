"""Write configs/, which is the output of `spacy-rknn init-config`."""

from itertools import product
from pathlib import Path

from spacy_rknn.training.presets import COMPONENTS, PRESETS, render_config

FOLDER = Path(__file__).parents[1] / "configs"


def render_all() -> dict[str, str]:
    """Each file's name and text."""
    configs = {f"{c}_{p}.cfg": render_config(c, p) for c, p in product(COMPONENTS, PRESETS)}
    for component in COMPONENTS:
        name = f"{component}_transformer_gpu.cfg"
        configs[name] = render_config(component, "transformer", gpu=True)
    return configs


if __name__ == "__main__":
    for name, text in render_all().items():
        (FOLDER / name).write_bytes(text.encode())
