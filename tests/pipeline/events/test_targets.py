import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_rknn import Coverage
from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import EventMention
from spacy_rknn.annotations.words import split_words
from spacy_rknn.nn.events.batch import ENTITY, EVENT, TAGS
from spacy_rknn.nn.events.network import Search
from spacy_rknn.pipeline.events.gold import Gold
from spacy_rknn.pipeline.events.targets import collate, gold_targets

NLP = spacy.blank("en")
SETTINGS = {"max_width": 3, "features": [], "character_width": 0}


def teach(doc, reach=20):
    words = split_words(NLP.make_doc(doc.text))
    return gold_targets(Gold(words, doc), SETTINGS, Search(0.3, 10, reach, True, None))


def right_words(targets, word, kind):
    row = targets.antecedents[targets.anaphors.tolist().index(word)]
    return (word - 1 - np.flatnonzero(row[1 + kind :: 2])).tolist()


def test_a_pronoun_may_choose_any_earlier_mention_of_its_event(lab):
    targets = teach(lab.gold(NLP, lab.stories[1]))
    assert right_words(targets, 2, EVENT) == []
    assert right_words(targets, 7, EVENT) == [5]
    assert right_words(targets, 12, EVENT) == [7, 5]
    assert np.flatnonzero(targets.triggers[:, 1]).tolist() == [1, 5, 8]
    assert (targets.clause_heads.tolist(), targets.clause_sides.tolist()) == ([5], [[2, 0]])


def test_an_antecedent_out_of_reach_still_teaches_that_there_is_one(lab):
    targets = teach(lab.gold(NLP, lab.stories[0]), reach=2)
    assert targets.antecedents[targets.anaphors == 6].tolist() == [[0, 1, 0, 1, 0]]


def test_incomplete_annotation_teaches_no_negative(lab):
    doc = lab.gold(NLP, lab.stories[1])
    names = ("event_mentions", "event_clusters", "event_pronouns")
    doc._.annotation_coverage = dict.fromkeys(names, Coverage(complete=False))
    targets = teach(doc)
    assert not targets.triggers[:, 0].any()
    assert np.flatnonzero(targets.triggers[:, 1]).tolist() == [1, 5, 8]
    assert sorted(targets.anaphors) == [7, 12]
    assert len(targets.ranks) == 0


def test_words_outside_the_regions_teach_nothing(lab):
    doc = lab.gold(NLP, lab.stories[2])
    second = Coverage(regions=((doc[7].idx, len(doc.text)),))
    doc._.annotation_coverage = dict.fromkeys(doc._.annotation_coverage, second)
    targets = teach(doc)
    assert targets.triggers.any(axis=1).tolist() == targets.linkable.tolist() == [0] * 7 + [1] * 7
    assert targets.triggers[11].tolist() == [0, 0, 1, 0]
    assert targets.anaphors.tolist() == [9]


def test_predictions_are_not_gold(trained):
    doc = trained("The mill closed in May. This hurt the town.")
    assert doc._.event_mentions
    assert not Gold(split_words(doc), doc).annotated


@pytest.fixture
def parsed():
    doc = Doc(
        NLP.vocab,
        words=["But", "the", "old", "van", "has", "gone", ".", "It", "is", "."],
        heads=[5, 3, 3, 5, 5, 5, 5, 8, 8, 8],
        deps=["cc", "det", "amod", "nsubj", "aux", "ROOT", "punct", "nsubj", "ROOT", "punct"],
        pos=["CCONJ", "DET", "ADJ", "NOUN", "AUX", "VERB", "PUNCT", "PRON", "AUX", "PUNCT"],
    )
    doc._.entity_clusters = [[doc[1:4], doc[7:8]]]
    doc._.event_pronouns = []
    return doc


def test_a_treebank_teaches_tags_subtrees_and_entity_antecedents(parsed):
    targets = teach(parsed)
    assert [TAGS[targets.tags[i]] for i in (4, 8)] == ["AUX", "VERB"]
    assert targets.clause_sides.tolist() == [[4, 0], [1, 0]]
    assert right_words(targets, 7, ENTITY) == [3]


def test_the_head_of_a_marked_phrase_teaches_its_clause_but_no_trigger(parsed):
    mention = EventMention(parsed[5].idx, parsed[5].idx + 4, "", (parsed[3].idx, parsed[7].idx))
    store.EVENT_MENTIONS.write(parsed, (mention,), coverage=Coverage(complete=False))
    targets = teach(parsed)
    assert not targets.triggers.any()
    assert targets.clause_sides[0].tolist() == [2, 0]


def test_collating_shifts_places(lab):
    first, second = (teach(lab.gold(NLP, story)) for story in lab.stories[:2])
    batch, shift = collate([first, second]), len(first.tags)
    assert batch.anaphors.tolist() == [*first.anaphors, *(second.anaphors + shift)]
    assert batch.text.before[shift] == batch.text.after[shift - 1] == 0
