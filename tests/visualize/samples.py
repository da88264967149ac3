"""Docs with assigned annotations, for the page to show."""

import random
import re

import spacy

from spacy_rknn import EventPronoun, Relation

nlp = spacy.blank("en")
nlp.add_pipe("sentencizer")

LABELS = [
    "country", "employer", "place of birth", "member of", "founded by", "spouse", "owned by",
    "headquarters location", "educated at", "country of citizenship", "part of", "inception",
    "located in the administrative territorial entity",
]  # fmt: skip
MARKUP = """</script><!--<script>document.title="ran"</script><b a='\\'>&amp; =SUM(A1) $script"""
SYLLABLES = ["al", "bor", "cas", "den", "el", "fir", "gan", "hol", "is", "jor", "kel", "mar"]


def find(doc, pattern, label=""):
    matches = re.finditer(pattern, doc.text)
    return [doc.char_span(*m.span(), label=label, alignment_mode="expand") for m in matches]


def annotated(text, entities, facts):
    """`entities` maps patterns to types; a fact is (head, label, tail, score[, directed])."""
    doc = nlp(text)
    doc._.entity_clusters = [find(doc, pattern, label) for pattern, label in entities.items()]
    ends = doc._.entity_clusters
    sentences = [{mention.sent for mention in entity.mentions} for entity in ends]
    doc._.relations = [
        Relation(ends[a], ends[b], label, all(rest), score, sorted(sentences[a] & sentences[b]))
        for a, label, b, score, *rest in facts
    ]
    return doc


def story():
    doc = annotated(
        "🎉👩‍🔬 Ines Okafor founded Brightwater Labs in Leeds. "
        "She studied at the University of Leeds with Tomas Reyl.\n\n"
        "The plant closed in May. This cost 400 jobs, and Reyl left after the closure. "
        "Brightwater merged with itself, and that surprised Okafor.",
        {
            "(Ines )?Okafor": "PER",
            "Brightwater( Labs)?": "ORG",
            "Leeds": "LOC",
            "University of Leeds": "ORG",
            "(Tomas )?Reyl": "PER",
            "May": "TIME",
        },
        [
            (1, "founded by", 0, 0.97),
            (0, "employer", 1, 0.8),
            (1, "owned by", 0, 0.62),
            (1, "headquarters location", 2, 0.9),
            (0, "educated at", 3, 0.85),
            (3, "located in", 2, 0.7),
            (0, "colleague", 4, 0.4, False),
            (1, "merged with", 1, 0.3),
        ],
    )

    def link(*patterns, score):
        return EventPronoun(*(find(doc, pattern)[0] for pattern in patterns), score)

    doc._.event_pronouns = [
        link("This", "closed", "The plant closed in May", score=0.9),
        link("that", "merged", "Brightwater merged with itself", score=0.45),
    ]
    doc._.event_clusters = [find(doc, "closed|This|closure"), find(doc, "merged|that")]
    return doc


def tangle(entities, relations, seed=0, hubs=False):
    """A random graph with one sentence for each relation, and every entity in some relation."""
    rng = random.Random(seed)
    names = {}
    while len(names) < entities:
        words = (
            "".join(rng.sample(SYLLABLES, rng.randint(2, 3))) for _ in range(rng.randint(1, 2))
        )
        names[" ".join(words).title()] = rng.choice(["PER", "ORG", "LOC", "MISC"])
    weights = [1 / (i + 1) if hubs else 1 for i in range(entities)]
    triples = {}
    while len(triples) < relations:
        a, b = rng.choices(range(entities), weights, k=2)
        a = len(triples) if len(triples) < entities else a
        if a != b:
            triples[a, rng.choice(LABELS), b] = round(rng.uniform(0.3, 1), 3)
    listed = list(names)
    text = " ".join(f"Then {listed[a]} has as {label} {listed[b]} too." for a, label, b in triples)
    patterns = {f"(?<=Then ){n}(?= has)|(?<=[a-z] ){n}(?= too)": kind for n, kind in names.items()}
    return annotated(text, patterns, [(*triple, score) for triple, score in triples.items()])


def marked_up():
    """Markup, quotes and backslashes in the text, an id, a name, a type and a label."""
    doc = nlp(f"{MARKUP} met\r\n__proto__ today.")
    doc.user_data["id"] = MARKUP
    name = doc.char_span(0, len(MARKUP), label=MARKUP, kb_id=MARKUP)
    doc._.entity_clusters = [[name], find(doc, "__proto__", "constructor")]
    doc._.relations = [Relation(*doc._.entity_clusters, MARKUP, evidence=[doc[:]])]
    return doc
