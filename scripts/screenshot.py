"""Make docs/images/page.png from the bundled components: python -m scripts.screenshot"""

import tempfile
from io import BytesIO
from pathlib import Path

import spacy
from PIL import Image

from spacy_rknn import render

from .browser import open_browser, set_window

TEXT = (
    "Ines Okafor is a Portuguese engineer who was born in Porto in 1974. She studied at the "
    "University of Leeds and founded Brightwater Labs in 2009. The company is based in Glasgow, "
    "Scotland. Norvik Group bought Brightwater in 2021. This surprised Okafor's husband, "
    "Tomas Reyl."
)
TARGET = Path(__file__).parent.parent / "docs" / "images" / "page.png"


def main() -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("rknn_relations")
    nlp.add_pipe("event_pronoun_coref")
    with tempfile.TemporaryDirectory() as folder, open_browser() as browser:
        page = Path(folder, "page.html")
        page.write_text(render(nlp(TEXT)), encoding="utf-8")
        set_window(browser, 1280, 720, scale=1.5)
        browser.get(page.as_uri())
        picture = Image.open(BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    TARGET.parent.mkdir(exist_ok=True)
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(TARGET, optimize=True)
    print(f"{TARGET}: {TARGET.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
