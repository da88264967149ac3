"""The graph's legibility, measured on what Chromium draws."""

from itertools import combinations
from math import dist

import pytest

from tests.visualize.samples import LABELS, annotated, story, tangle

pytestmark = pytest.mark.slow

BOX = "e.getBoundingClientRect().toJSON()"


def meet(a, b):
    across = a["left"] < b["right"] and b["left"] < a["right"]
    return across and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def assert_clear(tab):
    """No two boxes meet, all are in sight, and each holds its words."""
    boxes = tab.each(".node rect, .label rect", BOX)
    assert not [pair for pair in combinations(boxes, 2) if meet(*pair)]
    [pane] = tab.each("#graph", BOX)
    assert all(pane["left"] <= b["left"] and b["right"] <= pane["right"] for b in boxes)
    assert all(pane["top"] <= b["top"] and b["bottom"] <= pane["bottom"] for b in boxes)
    fits = "e.getBBox().width <= e.parentNode.querySelector('rect').getBBox().width"
    assert all(tab.each("#graph text", fits))


@pytest.mark.parametrize("hubs", [False, True])
@pytest.mark.parametrize("seed, width", [(0, 1440), (1, 1440), (2, 1000)])
def test_thirty_entities_and_sixty_relations_are_legible(tab, seed, width, hubs):
    tab.show(tangle(30, 60, seed, hubs), width)
    assert (len(tab.drawn(".node")), len(tab.drawn(".label"))) == (30, 60)
    assert_clear(tab)
    sizes = "parseFloat(getComputedStyle(e).fontSize) * e.getScreenCTM().a"
    assert min(tab.each("#graph text", sizes)) >= 9


@pytest.mark.parametrize("tail", [1, 0], ids=["pair", "self"])
def test_relations_between_the_same_ends_are_drawn_apart(tab, tail):
    facts = [(0, label, tail, 1) for label in LABELS[:4]]
    facts += [(tail, label, 0, 1) for label in LABELS[4:7]]
    tab.show(annotated("Ann met Bo.", {"Ann": "PER", "Bo": "PER"}, facts))
    assert tab.drawn(".label") == sorted(LABELS[:7])
    assert_clear(tab)
    middle = "e.getPointAtLength(e.getTotalLength() / 2)"
    middles = tab.each(".edge .line", f"[{middle}.x, {middle}.y]")
    assert min(dist(*pair) for pair in combinations(middles, 2)) > 12


def test_an_arrowhead_marks_the_tail_of_directed_relations_only(tab):
    facts = [(0, "employer", 1, 1), (1, "founded by", 0, 1), (0, "partner", 1, 1, False)]
    tab.show(annotated("Ann runs Elm.", {"Ann": "PER", "Elm": "ORG"}, facts))
    nodes = dict(tab.each(".node", f"[e.lastChild.textContent, {BOX}]"))
    for label, tail in [("employer", ["Elm"]), ("founded by", ["Ann"]), ("partner", [])]:
        tab.find(".row", label).click()
        tips = tab.each(".edge.lit .arrow", BOX)
        gaps = [
            {name: dist(centre(tip), centre(box)) for name, box in nodes.items()} for tip in tips
        ]
        assert [min(gap, key=gap.get) for gap in gaps] == tail


def centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_long_and_unbroken_names_stay_in_their_boxes(tab):
    names = ["x" * 5000, "The " + "very " * 40 + "long name", "語" * 60]
    facts = [(0, "Positive_Correlation_" * 9, 1, 1), (1, "y" * 300, 2, 1)]
    tab.show(annotated(" and ".join(names), dict.fromkeys(names, "MISC"), facts))
    assert_clear(tab)
    assert all(words.endswith("…") for words in tab.drawn(".node, .label"))


def test_a_document_always_gets_the_same_layout(tab):
    doc = tangle(12, 20)
    tab.show(doc)
    alone = tab.each("#graph :is(rect, path)", "e.outerHTML")
    tab.show([story(), doc], width=1400)
    tab.find("#next").click()
    assert alone and tab.each("#graph :is(rect, path)", "e.outerHTML") == alone
