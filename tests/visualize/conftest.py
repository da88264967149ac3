import pytest

from scripts.browser import open_browser, set_window
from spacy_rknn import RknnError, render


@pytest.fixture(scope="module")
def browser():
    try:
        driver = open_browser()
    except RknnError as missing:
        pytest.skip(str(missing))
    with driver:
        yield driver


class Tab:
    """A page in the browser, read through CSS selectors."""

    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def load(self, markup, width=1440):
        self.path.write_text(markup, encoding="utf-8")
        set_window(self.browser, width, 860)
        self.browser.get(self.path.as_uri())

    def show(self, docs, width=1440):
        self.load(render(docs), width)

    def each(self, selector, expression):
        """A JavaScript expression of `e`, for each element that is displayed."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            f".filter(e => !e.closest('.gone, [hidden]')).map(e => {expression})",
            selector,
        )

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def drawn(self, selector):
        """The words on the graph's nodes or labels."""
        words = "[...e.querySelectorAll('text')].map(line => line.textContent).join(' ')"
        return sorted(self.each(selector, words))

    def find(self, selector, words=""):
        pairs = self.each(selector, "[e, e.textContent]")
        return next(element for element, text in pairs if words in text)


@pytest.fixture
def tab(browser, tmp_path):
    yield Tab(browser, tmp_path / "page.html")
    assert browser.get_log("browser") == []
