"""Using the page in Chromium."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from spacy_rknn import EventPronoun, render
from tests.visualize.samples import MARKUP, annotated, marked_up, nlp, story, tangle

pytestmark = pytest.mark.slow


def test_the_text_is_whole_and_mentions_after_emoji_are_in_place(tab):
    doc = story()
    tab.show(doc)
    assert tab.texts("#text") == [doc.text]
    assert tab.texts("mark.mention")[:3] == ["Ines Okafor", "Brightwater Labs", "Leeds"]


@pytest.mark.parametrize("where", [".label", ".row"])
def test_clicking_a_relation_lights_its_mentions_and_evidence(tab, where):
    tab.show(story())
    tab.find(where, "headquarters").click()
    assert tab.texts("mark.lit") == ["Brightwater Labs", "Leeds", "Leeds", "Brightwater"]
    evidence = "".join(tab.texts("#text .evidence"))
    assert evidence == "🎉👩‍🔬 Ines Okafor founded Brightwater Labs in Leeds."
    assert tab.drawn(".node.lit") == ["Brightwater Labs", "Leeds"]
    assert "headquarters" in tab.texts(".row[aria-pressed=true]")[0]
    tab.find(where, "headquarters").click()
    assert tab.texts(".lit, .evidence") == []


def test_clicks_step_through_overlapping_mentions(tab):
    entities = {"New York": "LOC", "York Times": "ORG", "New York Times Company": "ORG"}
    tab.show(annotated("The New York Times Company grew.", entities, []))
    for name in [*entities, ""]:
        tab.find("mark", "York").click()
        assert "".join(tab.texts("mark.lit")) == name


def test_the_slider_hides_weak_results_and_moves_nothing(tab):
    tab.show(story())
    places = tab.each(".label rect", "e.outerHTML")
    assert (len(places), len(tab.texts("#links path"))) == (8, 2)
    tab.find(".row", "colleague").click()
    tab.find("#threshold").send_keys(Keys.RIGHT * 85)
    assert tab.texts("#lowest") == ["0.85"]
    assert tab.drawn(".label") == ["educated at", "founded by", "headquarters location"]
    assert "Tomas Reyl" not in tab.drawn(".node") and tab.texts("mark.lit") == []
    assert (len(tab.texts(".row")), len(tab.texts("#links path"))) == (3, 1)
    tab.find("#threshold").send_keys(Keys.END)
    assert tab.texts("#note") == ["No relation has so high a score."]
    tab.find("#threshold").send_keys(Keys.HOME)
    assert tab.each(".label rect", "e.outerHTML") == places


@pytest.mark.parametrize("width", [1440, 900, 330])
def test_an_arrow_joins_a_pronoun_to_its_clause(tab, width):
    tab.show(story(), width)
    tab.find("mark.pronoun", "This").click()
    assert "".join(tab.texts(".clause.lit")) == "The plant closed in May"
    ends = (
        "[0, e.getTotalLength()].map(t => e.getPointAtLength(t).matrixTransform(e.getScreenCTM()))"
        ".map(point => [point.x, point.y])"
    )
    [arrow] = tab.each("#links .lit", ends)
    trigger, pronoun = tab.each("mark.lit", "e.getBoundingClientRect().toJSON()")
    for (x, y), box in zip(arrow, [pronoun, trigger], strict=True):
        assert box["left"] < x < box["right"] and box["top"] - 6 < y < box["bottom"] + 6


def test_the_keyboard_alone_selects_and_clears(tab):
    tab.show(story())
    tab.find("#search").send_keys("okafor", Keys.TAB)
    ActionChains(tab.browser).send_keys(Keys.ENTER).perform()
    assert tab.drawn(".label.lit") == ["founded by"]
    ActionChains(tab.browser).send_keys(Keys.DOWN).perform()
    assert tab.drawn(".label.lit") == ["educated at"]
    ActionChains(tab.browser).send_keys(Keys.ESCAPE).perform()
    assert tab.texts(".lit") == []


def test_zooming_and_dragging_keep_the_selection(tab):
    tab.show(story())
    node = tab.find(".node", "Ines")
    node.click()
    fitted = node.rect
    tab.find("#zoom-in").click()
    zoomed = node.rect
    assert zoomed["width"] == pytest.approx(1.25 * fitted["width"], abs=2)
    ActionChains(tab.browser).drag_and_drop_by_offset(node, 60, 0).perform()
    assert node.rect["x"] == pytest.approx(zoomed["x"] + 60, abs=2)
    tab.find("#graph").send_keys("0")
    assert node.rect == fitted and "Ines Okafor" in tab.drawn(".node.lit")


def test_markup_stays_text(tab):
    doc = marked_up()
    tab.show([doc, doc])
    tab.find(".row").click()
    assert tab.browser.title == "spacy-rknn" and tab.texts("main script, b[a]") == []
    assert tab.texts("#text") == [doc.text]
    assert tab.texts(".row .name, .row .verb") == [MARKUP, MARKUP, "__proto__"]
    assert tab.texts("#legend .key") == [MARKUP, "constructor"]
    assert MARKUP in tab.texts("option")[0] and MARKUP in tab.texts(".label title")[0]


def test_the_picker_draws_one_document_at_a_time(tab):
    tab.show([story(), nlp("Nothing ran here."), annotated("Ann left.", {"Ann": "PER"}, [])])
    assert "Ann left." not in tab.texts("main")[0]
    tab.find("#next").click()
    assert tab.texts("#text") == ["Nothing ran here."] and tab.drawn(".node") == []
    assert "not annotated" in tab.texts("#note")[0]
    tab.find("option", "Ann left.").click()
    assert tab.texts("#position, #note") == ["3 of 3", "No relations found."]


@pytest.mark.parametrize("docs", [[], nlp("")])
def test_an_empty_page_works(tab, docs):
    tab.show(docs)
    assert tab.texts("#text, #rows") == ["", "No relations to list."]


def test_pages_in_one_notebook_leave_each_other_alone(tab):
    tab.load("<meta charset=utf-8>" + render(story())._repr_html_() * 2, width=1000)
    lit = []
    for frame in range(2):
        tab.browser.switch_to.frame(frame)
        WebDriverWait(tab.browser, 30).until(lambda _: tab.drawn(".label"))
        if frame == 0:
            tab.find(".label", "founded").click()
        lit.append((len(tab.drawn(".label")), tab.drawn(".label.lit")))
        tab.browser.switch_to.default_content()
    assert lit == [(8, ["founded by"]), (8, [])]


def test_every_relation_of_a_long_document_can_be_reached(tab):
    doc = tangle(300, 900)
    tab.show(doc)
    assert tab.texts("#text") == [doc.text] and len(tab.texts("#text .lazy")) > 1
    assert len(tab.drawn(".node")) <= 36 and "of 900 relations drawn" in tab.texts("#note")[0]
    tab.find(".more").click()
    assert len(tab.texts(".row")) == 400
    weakest = min(doc._.relations, key=lambda relation: relation.score)
    tab.find("#search").send_keys(f"{weakest.head} {weakest.label} {weakest.tail}")
    tab.each(".row", "e")[-1].click()
    assert tab.drawn(".node.lit") == sorted([weakest.head.text, weakest.tail.text])
    [frame] = tab.each("#scroller", "e.getBoundingClientRect().toJSON()")
    top = tab.each("#text .evidence", "e.getBoundingClientRect().top")[0]
    assert frame["top"] <= top < frame["bottom"]


def test_a_pronoun_at_the_end_of_a_long_text_gets_its_arrow_once_in_sight(tab):
    doc = nlp("Nothing much happened. " * 2000 + "The plant closed. This hurt.")
    doc._.event_pronouns = [EventPronoun(doc[-3:-2], doc[-5:-4], doc[-7:-4])]
    tab.show(doc)
    assert tab.texts("#links path") == []
    tab.find(".row", "The plant closed").click()
    WebDriverWait(tab.browser, 30).until(lambda _: tab.texts("#links .lit"))
    assert tab.texts("mark.lit") == ["closed", "This"]
