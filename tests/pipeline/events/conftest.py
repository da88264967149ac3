import re

import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_rknn import EventPronoun
from tests import toy

TOK2VEC = {**toy.CNN, "subword_features": False}
# word/N is a trigger or pronoun of event N, and <...> is the clause of the trigger in it.
STORIES = [
    "<The mill closed/1 in May>. This/1 hurt/2 the town. The closure/1 was final.",
    "Ada said/1 that <the dam broke/2>. It/2 scared/3 us, and that/2 was all.",
    "It is cold in this house. The van that left/1 took/2_off.",
]


def gold_doc(nlp, story):
    text = re.sub(r"/\d|[<>]", "", story).replace("_", " ")
    doc = nlp.make_doc(text)

    def span(start, end):
        return doc.char_span(*(len(re.sub(r"/\d|[<>]", "", story[:i])) for i in (start, end)))

    clauses = [span(*match.span()) for match in re.finditer("<.*?>", story)]
    events = {}
    for match in re.finditer(r"\w+/(\d)\w*", story):
        events.setdefault(match[1], []).append(span(*match.span()))
    doc._.event_mentions = [mention for event in events.values() for mention in event]
    doc._.event_clusters = [event for event in events.values() if len(event) > 1]
    doc._.event_pronouns = [
        EventPronoun(mention, first, next(c for c in clauses if first[0] in c))
        for first, *rest in events.values()
        for mention in rest
        if mention.text.lower() in ("it", "this", "that")
    ]
    return doc


class Lab:
    """Small pipelines that need no pretrained weights."""

    stories = STORIES
    gold = staticmethod(gold_doc)

    @staticmethod
    def make(tok2vec=TOK2VEC, **settings):
        fix_random_seed(0)
        nlp = spacy.blank("en")
        model = {"@architectures": "spacy-rknn.EventCoref.v1", "tok2vec": tok2vec, "width": 32}
        nlp.add_pipe("event_pronoun_coref", config={"model": model | settings})
        return nlp

    @staticmethod
    def examples(nlp, docs=None):
        docs = [gold_doc(nlp, story) for story in STORIES] if docs is None else docs
        return [Example(nlp.make_doc(doc.text), doc) for doc in docs]

    @staticmethod
    def train(nlp, examples, steps):
        nlp.initialize(lambda: examples)
        optimizer = Adam(0.01)
        name = "event_pronoun_coref"
        return [nlp.update(examples, sgd=optimizer)[name] for _ in range(steps)]

    @staticmethod
    def summary(doc):
        return (
            [mention.text for mention in doc._.event_mentions],
            [[mention.text for mention in cluster] for cluster in doc._.event_clusters],
            [(p.pronoun.text, p.antecedent.text, p.clause.text) for p in doc._.event_pronouns],
        )


@pytest.fixture(scope="session")
def lab():
    return Lab


@pytest.fixture(scope="session")
def trained():
    nlp = Lab.make()
    Lab.train(nlp, Lab.examples(nlp), 70)
    return nlp
