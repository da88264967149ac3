"""A tiny corpus for both components, and pipelines that learn it in seconds."""

import re

import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_rknn import EventPronoun, Relation

RELATIONS, EVENTS = COMPONENTS = ("rknn_relations", "event_pronoun_coref")
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 300,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
MODELS = {
    RELATIONS: {"@architectures": "spacy-rknn.RKNN.v1", "reader_width": 16, "pair_width": 20},
    EVENTS: {"@architectures": "spacy-rknn.EventCoref.v1", "width": 32},
}
TYPES = {"Ada Voss": "PER", "Ben": "PER", "Cleo": "PER", "Orla": "ORG", "Tarn": "LOC"}
# The text, its facts, and the verb that its pronoun means.
STORIES = [
    ("Ada Voss founded Orla. This pleased Voss.", [("Orla", "founder", "Ada Voss")], "founded"),
    ("Ben married Cleo. That surprised Tarn.", [("Ben", "spouse", "Cleo")], "married"),
    ("Orla moved to Tarn. It upset Ben.", [("Orla", "seat", "Tarn")], "moved"),
]


def gold(nlp, text, facts, verb):
    doc = nlp.make_doc(text)

    def find(pattern, label=""):
        found = re.finditer(pattern, text)
        return [doc.char_span(*m.span(), label, alignment_mode="expand") for m in found]

    clusters = [find(f"{name}|{name.split()[-1]}", kind) for name, kind in TYPES.items()]
    doc._.entity_clusters = list(filter(None, clusters))
    named = {entity.text: entity for entity in doc._.entity_clusters}
    doc._.relations = [
        Relation(named[head], named[tail], label, directed=label != "spouse")
        for head, label, tail in facts
    ]
    (trigger,), (pronoun,), (clause,) = find(verb), find("This|That|It"), find("^[^.]+")
    doc._.event_mentions = [trigger, pronoun]
    doc._.event_clusters = [[trigger, pronoun]]
    doc._.event_pronouns = [EventPronoun(pronoun, trigger, clause)]
    return doc


def gold_docs(nlp):
    return [gold(nlp, *story) for story in STORIES]


def examples(nlp, docs=None):
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs or gold_docs(nlp)]


def add(nlp, component, tok2vec=CNN, settings=None, **model):
    config = {"model": {**MODELS[component], "tok2vec": tok2vec, **model}, **(settings or {})}
    return nlp.add_pipe(component, config=config)


def pipeline(component, *args, **kwargs):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    add(nlp, component, *args, **kwargs)
    return nlp


def train(nlp, steps, data=None, **options):
    data = data or examples(nlp)
    nlp.initialize(lambda: data)
    optimizer = Adam(0.01)
    return [nlp.update(data, sgd=optimizer, **options) for _ in range(steps)]


def write_config(nlp, folder, docs=None, **training):
    """The pipeline's config, for `spacy train` on the toy corpus with spaCy's stock reader."""
    from spacy_rknn.formats.docbin import write_docs

    corpus = folder / "toy.spacy"
    write_docs(docs or gold_docs(nlp), corpus)
    config = nlp.config.copy()
    config["paths"].update(train=str(corpus), dev=str(corpus))
    config["training"].update({"max_steps": 50, "eval_frequency": 50, "dropout": 0.0, **training})
    config["training"]["optimizer"]["learn_rate"] = 0.01
    config.to_disk(folder / "config.cfg")
    return folder / "config.cfg"


def triples(doc, extension="relations"):
    return {(r.head.text, r.label, r.tail.text) for r in doc._.get(extension)}


def found(doc):
    """Whatever our components wrote, as words with plain spacing and quotes."""

    def plain(item):
        return " ".join(item.text.replace("’", "'").split())

    return (
        [(plain(r.head), r.label, plain(r.tail)) for r in doc._.relations or ()],
        [plain(e) for e in doc._.entity_clusters or ()],
        [(plain(p.pronoun), plain(p.antecedent)) for p in doc._.event_pronouns or ()],
        [[plain(m) for m in cluster] for cluster in doc._.event_clusters or ()],
    )


def has_learned(nlp, component):
    docs = list(nlp.pipe(text for text, _, _ in STORIES))
    if component == RELATIONS:
        return [triples(doc) for doc in docs] == [set(facts) for _, facts, _ in STORIES]
    verbs = [[p.antecedent.text for p in doc._.event_pronouns] for doc in docs]
    return verbs == [[verb] for _, _, verb in STORIES]
