import pytest
import spacy
from spacy.tokens import Span

from spacy_rknn import Coverage, EventPronoun, Relation

TEXT = "Zoë Voss 🙂 founded Kelp Works in New Haven. The firm shut down. This upset Voss."


@pytest.fixture(scope="session")
def nlp():
    return spacy.blank("en")


@pytest.fixture
def blank(nlp):
    return nlp(TEXT)


@pytest.fixture
def doc(nlp):
    """A Doc with every attribute assigned."""
    doc = nlp(TEXT)
    doc._.entity_clusters = [
        [Span(doc, 0, 2, "PER", kb_id="Q1"), Span(doc, 17, 18, "PER")],
        [Span(doc, 4, 6, "ORG")],
        [Span(doc, 7, 9, "LOC")],
    ]
    zoe, kelp, town = doc._.entity_clusters
    doc._.relations = [
        Relation(zoe, kelp, "founded", evidence=[doc[0:10]]),
        Relation(town, kelp, "near", directed=False, score=0.25),
    ]
    shut, this = Span(doc, 12, 14, "END"), doc[15:16]
    doc._.event_mentions = [doc[3:4], shut, this]
    doc._.event_clusters = [[shut, this]]
    doc._.event_pronouns = [EventPronoun(this, shut, doc[10:14], 0.5)]
    doc._.annotation_coverage = {"relations": Coverage(complete=False, regions=((0, 43),))}
    return doc


@pytest.fixture(scope="session")
def shown():
    """Everything that a Doc's attributes show, as comparable data."""

    def plain(value):
        if isinstance(value, Span):
            return value.text, value.start_char, value.label_, value.kb_id_
        if isinstance(value, list):
            return [plain(item) for item in value]
        if hasattr(value, "__dataclass_fields__"):
            return {name: plain(item) for name, item in vars(value).items()}
        return value

    names = ("entity_clusters", "relations", "event_mentions", "event_clusters", "event_pronouns")
    return lambda doc: {name: plain(doc._.get(name)) for name in (*names, "annotation_coverage")}
