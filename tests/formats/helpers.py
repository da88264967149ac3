"""Small files in each format, and Docs as plain values to compare."""

import json


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tabs(text):
    """Rows with " | " where the file has a tab."""
    return text.lstrip("\n").replace(" | ", "\t")


def entities(doc):
    return [[span.text for span in entity.mentions] for entity in doc._.entity_clusters]


def triples(doc):
    return [(r.head.text, r.label, r.tail.text) for r in doc._.relations]


def events(doc):
    return [span.text for span in doc._.event_mentions]


def clusters(doc):
    return [[span.text for span in cluster] for cluster in doc._.event_clusters]


def skipped(report):
    return {key: len(places) for key, places in report.skipped.items()}


TEXT = "Mira Holt founded Norvik in Tallow."

DOCRED = {
    "title": "Norvik",
    "sents": [["Mira", "Holt", "founded", "Norvik", "."], ["Holt", "(", "45", ")", "left", "."]],
    "vertexSet": [
        [{"name": "Norvik", "sent_id": 0, "pos": [3, 4], "type": "ORG"}],
        [
            {"name": "Holt", "sent_id": 1, "pos": [0, 1], "type": "PER"},
            {"name": "Mira Holt", "sent_id": 0, "pos": [0, 2], "type": "PER"},
        ],
    ],
    "labels": [{"h": 0, "t": 1, "r": "P112", "evidence": [0]}],
}

PUBTATOR = tabs("""
71|t|Zorin eases gout.
71|a|Zorin binds KLP2.
71 | 0 | 5 | Zorin | Chemical | D01
71 | 12 | 16 | gout | Disease | D02
71 | 18 | 23 | Zorin | Chemical | D01
71 | 30 | 34 | KLP2 | Gene | 77
71 | Treats | D01 | D02 | Novel
""")

BIOC = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><document><id>71</id>
<passage><offset>0</offset><text>Zorin eases gout.</text>
<annotation id="a"><infon key="type">Chemical</infon><infon key="MESH">D01</infon>
<location offset="0" length="5"/><text>Zorin</text></annotation>
<annotation id="b"><infon key="type">Disease</infon><infon key="identifier">D02</infon>
<location offset="12" length="4"/><text>gout</text></annotation></passage>
<passage><offset>18</offset><sentence><offset>18</offset><text>Zorin binds KLP2.</text>
<annotation id="c"><infon key="type">Chemical</infon><infon key="MESH">D01</infon>
<location offset="18" length="5"/><text>Zorin</text></annotation>
<annotation id="d"><infon key="type">Gene</infon><infon key="identifier">77</infon>
<location offset="30" length="4"/><text>KLP2</text></annotation></sentence></passage>
<relation><infon key="type">Treats</infon>
<infon key="entity1">D01</infon><infon key="entity2">D02</infon></relation>
</document></collection>
"""

BRAT = tabs("""
T1 | PER 0 9 | Mira Holt
T2 | ORG 18 24 | Norvik
R1 | founded Arg1:T1 Arg2:T2
""")

PRODIGY = {
    "text": TEXT,
    "spans": [
        {"start": 0, "end": 9, "label": "PER", "text": "Mira Holt"},
        {"start": 18, "end": 24, "label": "ORG", "text": "Norvik"},
    ],
    "relations": [
        {
            "label": "founded",
            "head_span": {"start": 0, "end": 9, "label": "PER"},
            "child_span": {"start": 18, "end": 24, "label": "ORG"},
        }
    ],
    "answer": "accept",
}

REGIONS = [
    {
        "id": span["label"],
        "type": "labels",
        "to_name": "text",
        "value": {**span, "labels": [span["label"]]},
    }
    for span in PRODIGY["spans"]
]
ARROW = {"type": "relation", "from_id": "PER", "to_id": "ORG", "labels": ["founded"]}
LABEL_STUDIO = {"id": 4, "data": {"text": TEXT}, "annotations": [{"result": [*REGIONS, ARROW]}]}

DOCCANO = {
    "id": 4,
    "text": TEXT,
    "entities": [
        {"id": 1, "start_offset": 0, "end_offset": 9, "label": "PER"},
        {"id": 2, "start_offset": 18, "end_offset": 24, "label": "ORG"},
    ],
    "relations": [{"id": 1, "from_id": 1, "to_id": 2, "type": "founded"}],
}

RECORD = {
    "id": 4,
    "text": TEXT,
    "entities": [{"mentions": [span]} for span in PRODIGY["spans"]],
    "relations": [{"head": 0, "tail": 1, "label": "founded"}],
}

CONLLU = tabs("""
# newdoc id = mill
# global.Entity = GRP-etype-infstat
1 | The | the | DET | DT | _ | 2 | det | _ | Entity=(1-abstract-new(2-place-new
2 | mill | mill | NOUN | NN | Number=Sing | 3 | nsubj | _ | Entity=2)
3 | shut | shut | VERB | VBD | _ | 0 | root | _ | Entity=1)|SpaceAfter=No
4 | . | . | PUNCT | . | _ | 3 | punct | _ | _

# newpar
1-2 | That's | _ | _ | _ | _ | _ | _ | _ | _
1 | That | that | PRON | DT | _ | 3 | nsubj | _ | Entity=(1-abstract-giv)
2 | 's | be | AUX | VBZ | _ | 3 | cop | _ | _
3 | sad | sad | ADJ | JJ | _ | 0 | root | _ | _

1 | It | it | PRON | PRP | _ | 2 | nsubj | _ | Entity=(1-abstract-giv)
2 | hurt | hurt | VERB | VBD | _ | 0 | root | _ | _
3 | it | it | PRON | PRP | _ | 2 | obj | _ | Entity=(2-place-giv)
""")

ECB = """<Document doc_name="3_1ecbplus.xml">
<token t_id="1" sentence="0" number="0">Fire</token>
<token t_id="2" sentence="1" number="0">Fire</token>
<token t_id="3" sentence="1" number="1">broke</token>
<token t_id="4" sentence="1" number="2">out</token>
<token t_id="5" sentence="2" number="0">Crews</token>
<token t_id="6" sentence="2" number="1">blaze</token>
<Markables>
<ACTION_OCCURRENCE m_id="1"><token_anchor t_id="1"/></ACTION_OCCURRENCE>
<ACTION_OCCURRENCE m_id="2"><token_anchor t_id="2"/></ACTION_OCCURRENCE>
<NEG_ACTION_STATE m_id="3"><token_anchor t_id="3"/><token_anchor t_id="4"/></NEG_ACTION_STATE>
<HUMAN_PART_PER m_id="4"><token_anchor t_id="5"/></HUMAN_PART_PER>
<ACTION_OCCURRENCE m_id="5"><token_anchor t_id="6"/></ACTION_OCCURRENCE>
<ACTION_OCCURRENCE m_id="6" TAG_DESCRIPTOR="fire"/>
</Markables>
<Relations><CROSS_DOC_COREF r_id="1" note="ACT1">
<source m_id="1"/><source m_id="2"/><source m_id="5"/><target m_id="6"/>
</CROSS_DOC_COREF></Relations>
</Document>
"""
ECB_TABLE = "Topic,File,Sentence Number\n3,1ecbplus,1 \n3,1ecbplus,2\n"

TBF_TEXT = "They shut the mill down. The closure hurt."
TBF = tabs("""
#BeginOfDocument mill.01
gold | mill.01 | E1 | 5,9;19,23 | shut down | Business_End | Actual
gold | mill.01 | E2 | 29,36 | closure | Business_End | Actual
gold | mill.01 | E3 | 37,41 | hurt | Life_Injure | Actual
@Coreference | C1 | E1,E2
@After | A1 | E1,E3
#EndOfDocument
""")

MAVEN = {
    "id": "m1",
    "sentences": ['Norvik "shut" it.', "The closure hurt."],
    "tokens": [["norvik", "``", "shut", "''", "it", "."], ["the", "closure", "hurt", "."]],
    "events": [
        {
            "type": "End",
            "mention": [
                {"trigger_word": "closure", "sent_id": 1, "offset": [1, 2]},
                {"trigger_word": "shut", "sent_id": 0, "offset": [2, 3]},
            ],
        },
        {"type": "Harm", "mention": [{"trigger_word": "hurt", "sent_id": 1, "offset": [2, 3]}]},
    ],
}

# The first file of each is the one to read.
SAMPLES = {
    "docred": {"a.json": json.dumps([DOCRED], indent=1)},
    "pubtator": {"a.pubtator": PUBTATOR},
    "bioc": {"a.xml": BIOC},
    "brat": {"a.ann": BRAT, "a.txt": TEXT},
    "prodigy": {"a.jsonl": jsonl(PRODIGY)},
    "label-studio": {"a.json": json.dumps([LABEL_STUDIO], indent=1)},
    "doccano": {"a.jsonl": jsonl(DOCCANO)},
    "jsonl": {"a.jsonl": jsonl(RECORD)},
    "conllu": {"a.conllu": CONLLU},
    "ecb": {"a.xml": ECB, "ECBplus_coreference_sentences.csv": ECB_TABLE},
    "tbf": {"a.tbf": TBF, "mill.01.txt": TBF_TEXT},
    "maven-ere": {"a.jsonl": jsonl(MAVEN)},
}
