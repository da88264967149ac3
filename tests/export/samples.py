"""Annotated Docs for the tests of exports, merging and slicing."""

import re

import spacy
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_rknn import to_json
from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import (
    Coverage,
    EventMention,
    Fact,
    Graph,
    Mention,
    PronounLink,
    make_entity,
)

nlp = spacy.blank("en")

AWKWARD = [
    "<script>alert(1)</script>",
    "=SUM(A1)",
    'the "Big" one',
    'ends in a backslash and quote \\"',
    "C:\\new\\table\\",
    '"""',
    "a;b,c|d",
    "]]> &amp; <!--",
    "'); MATCH (n) RETURN n //",
    "Zoë 😀 東京",
    "@home",
]


def at(text, words):
    return text.index(words), text.index(words) + len(words)


def annotated(text, entities, facts=(), id=None):
    """Entities are (name, type[, kb_id]), and facts (head, label, tail[, score[, directed]]).

    Each entity is mentioned wherever its name occurs, and the whole text is the evidence.
    """
    doc = nlp(text)
    records = tuple(
        make_entity(
            text, [Mention(*m.span(), label) for m in re.finditer(re.escape(name), text)], *kb_id
        )
        for name, label, *kb_id in entities
    )

    def fact(head, label, tail, score=1.0, directed=True):
        return Fact(head, tail, label, directed, score, ((0, len(text)),))

    store.ENTITIES.write(doc, records)
    store.RELATIONS.write(doc, Graph(records, tuple(fact(*given) for given in facts)))
    if id is not None:
        doc.user_data["id"] = id
    return doc


def story():
    """Every attribute, predicted."""
    text = "Ada Quill was born in Leeds. Quill sold Orbix. This upset Leeds."
    born, sale = at(text, "Ada Quill was born in Leeds."), at(text, "Quill sold Orbix.")
    places = {
        "PER": [at(text, "Ada Quill"), (sale[0], sale[0] + 5)],
        "LOC": [at(text, "Leeds"), (len(text) - 6, len(text) - 1)],
        "ORG": [at(text, "Orbix")],
    }
    entities = tuple(
        make_entity(text, [Mention(*place, label) for place in found], {"LOC": "Q39121"}.get(label))
        for label, found in places.items()
    )
    facts = (
        Fact(0, 1, "place of birth", True, 0.9375, (born,)),
        Fact(2, 0, "owned by", True, 0.625, (sale,)),
    )
    sold, this, clause = at(text, "sold"), at(text, "This"), at(text, "Quill sold Orbix")
    doc = nlp(text)
    doc.user_data["id"] = "story"
    for layer, value in [
        (store.ENTITIES, entities),
        (store.RELATIONS, Graph(entities, facts)),
        (store.EVENT_MENTIONS, (EventMention(*sold, "SALE", clause), EventMention(*this))),
        (store.EVENT_CLUSTERS, ((sold, this),)),
        (store.EVENT_PRONOUNS, (PronounLink(this, sold, clause, 0.75),)),
    ]:
        layer.write(doc, value, predicted=True)
    return doc


def corpus():
    first = annotated(
        "Ada Quill was born in Leeds; she knows Bo Tran.",
        [("Ada Quill", "PER"), ("Leeds", "LOC", "Q39121"), ("Bo Tran", "PER")],
        [(0, "place of birth", 1, 0.123456789), (0, "knows", 2, 0.5, False)],
        id="a;1",
    )
    second = annotated(
        "Leeds is the\r\nbirthplace of Ada Quill.",
        [("Leeds", "LOC"), ("Ada Quill", "PER")],
        [(1, "place of birth", 0, 0.875), (1, "residence", 0, 0.25)],
        id=2,
    )
    return [to_json(first), to_json(second)]


def awkward(name):
    """A record with `name` as its id, an entity's name, type and kb_id, and a relation's label."""
    doc = annotated(f"Zed\nmet {name}", [("Zed", "ORG"), (name, name, name)], [(1, name, 0)], name)
    return to_json(doc)


def stored(doc):
    return {
        layer.name: (layer.read(doc), layer.is_predicted(doc), layer.coverage(doc))
        for layer in store.stored_layers(doc)
    }


@st.composite
def documents(draw):
    """Any tokens, with any of the attributes."""
    choices = st.sampled_from(["Ada", "IL-2", "it", ".", "😀", "é", '"', "x\u2028y"])
    words = draw(st.lists(choices, max_size=10))
    gaps = draw(st.lists(st.booleans(), min_size=len(words), max_size=len(words)))
    doc = Doc(nlp.vocab, words=words, spaces=gaps)
    if not words:
        return doc
    token = st.integers(0, len(doc) - 1)
    spans = st.tuples(token, token).map(lambda ends: doc[min(ends) : max(ends) + 1])
    places = spans.map(lambda span: (span.start_char, span.end_char))
    labels, scores = st.sampled_from(["", "PER", "ORG"]), st.floats(0, 1)

    def several(items, least=0):
        return st.lists(items, min_size=least, max_size=3, unique=True).map(tuple)

    def write(layer, value):
        coverage = st.builds(Coverage, st.booleans(), st.none() | several(places))
        if draw(st.integers(0, 3)):
            layer.write(doc, value, predicted=draw(st.booleans()), coverage=draw(coverage))

    mentions = several(st.builds(lambda place, label: Mention(*place, label), places, labels), 1)
    ids = st.sampled_from([None, None, "Q1", "Q2"])
    entities = draw(several(st.builds(make_entity, st.just(doc.text), mentions, ids), 1))
    ends, names = st.integers(0, len(entities) - 1), st.sampled_from(["knows", "owns"])
    fact = st.builds(Fact, ends, ends, names, st.booleans(), scores, several(places))
    facts = st.lists(fact, max_size=3, unique_by=lambda f: (frozenset(f[:2]), f.label))
    event = st.builds(lambda p, *rest: EventMention(*p, *rest), places, labels, st.none() | places)
    write(store.ENTITIES, entities)
    write(store.RELATIONS, Graph(entities, tuple(draw(facts))))
    write(store.EVENT_MENTIONS, draw(several(event)))
    write(store.EVENT_CLUSTERS, tuple(sorted(draw(several(several(places, 2))))) if doc[1:] else ())
    write(store.EVENT_PRONOUNS, draw(several(st.builds(PronounLink, *[places] * 3, scores))))
    return doc
