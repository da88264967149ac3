import re

import pytest
import spacy
from hypothesis import example as case
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Coverage, Fact, Graph, Mention, make_entity
from spacy_rknn.scoring.relations import (
    KEYS,
    best_threshold,
    calibration_curve,
    score_relations,
    seen_facts,
)

NLP = spacy.blank("en")
TEXT = "Ada Voss founded Kelp. Voss lives in Oslo. The firm hired Tom."
SENTENCES = [match.span() for match in re.finditer(r"\w[^.]*\.", TEXT)]
NAMES = [["Ada Voss", "Voss(?= lives)"], ["Kelp", "The firm"], ["Oslo"], ["Tom"]]
ADA, KELP, OSLO, TOM = range(4)
FOUNDED, BASED = Fact(ADA, KELP, "founded"), Fact(KELP, OSLO, "based in")


def graph(*facts, names=NAMES, text=TEXT):
    mentions = [[Mention(*re.search(name, text).span(), "X") for name in ns] for ns in names]
    return Graph(tuple(make_entity(text, entity) for entity in mentions), facts)


def annotated(value, coverage=None, extension="relations", text=TEXT):
    doc = NLP(text)
    if value is not None:
        store.graph_layer(extension).write(doc, value, coverage=coverage)
    return doc


def example(predicted, gold, coverage=None):
    return Example(annotated(predicted), annotated(gold, coverage))


def score(predicted, gold, coverage=None, **options):
    return score_relations([example(predicted, gold, coverage)], **options)


def precision_recall(scores, prefix="rel_"):
    return scores[prefix + "p"], scores[prefix + "r"]


def test_the_registered_scorer_gives_full_marks_to_the_gold():
    scorer = spacy.registry.scorers.get("spacy-rknn.relation_scorer.v1")()
    gold = graph(FOUNDED._replace(evidence=(SENTENCES[0],)), BASED)
    scores = scorer(iter([example(gold, gold)]), seen=frozenset(), labels=())
    assert set(scores) == set(KEYS)
    assert scores.pop("rel_per_type") == dict.fromkeys(
        ["based in", "founded"], dict.fromkeys("prf", 1)
    )
    assert set(scores.values()) == {1}


def test_gold_that_was_never_a_candidate_counts_against_recall():
    predicted = graph(FOUNDED, names=NAMES[:2])
    scores = score(predicted, graph(FOUNDED, BASED), candidates=[predicted])
    assert precision_recall(scores) == (1, 0.5)
    assert scores["rel_auc"] == 0.5
    assert scores["rel_per_type"]["based in"] == {"p": 0, "r": 0, "f": 0}


def test_unannotated_references_are_left_out_but_empty_ones_count():
    right = example(graph(FOUNDED), graph(FOUNDED))
    assert score(graph(FOUNDED), None) == score_relations([]) == dict.fromkeys(KEYS)
    assert score_relations([right, example(graph(BASED), None)])["rel_p"] == 1
    assert score_relations([right, example(graph(BASED), graph())])["rel_p"] == 0.5
    assert score_relations([right, example(None, graph(BASED))])["rel_r"] == 0.5


def test_candidates_stay_paired_with_their_examples_past_an_unannotated_one():
    examples = [example(None, None), example(None, graph(FOUNDED))]
    assert score_relations(examples, candidates=[graph(BASED), graph(FOUNDED)])["rel_auc"] == 1


def test_another_extension_uses_its_own_gold_or_else_the_relations():
    predicted, reference = annotated(graph(FOUNDED), extension="facts"), annotated(graph(FOUNDED))
    assert score_relations([Example(predicted, reference)], extension="facts")["rel_f"] == 1
    store.graph_layer("facts").write(reference, graph(BASED))
    assert score_relations([Example(predicted, reference)], extension="facts")["rel_f"] == 0


def test_facts_and_mentions_outside_the_regions_do_not_count():
    predicted = graph(FOUNDED, Fact(KELP, TOM, "hired"), names=[*NAMES, ["lives"]])
    scores = score(predicted, graph(FOUNDED, BASED), Coverage(regions=(SENTENCES[0],)))
    assert scores["rel_f"] == scores["rel_mention_f"] == 1


@pytest.mark.parametrize(
    "predicted_directed, gold_directed, f", [(True, True, 0), (True, False, 1), (False, False, 1)]
)
def test_only_undirected_facts_match_in_reverse(predicted_directed, gold_directed, f):
    predicted = graph(Fact(TOM, ADA, "knows", predicted_directed))
    assert score(predicted, graph(Fact(ADA, TOM, "knows", gold_directed)))["rel_f"] == f


def test_a_repeated_fact_counts_once_on_either_side():
    both_ways = graph(Fact(ADA, TOM, "knows", False), Fact(TOM, ADA, "knows", False), BASED, BASED)
    assert precision_recall(score(both_ways, graph(BASED))) == (0.5, 1)
    assert precision_recall(score(graph(BASED), both_ways)) == (1, 0.5)


def test_given_entities_that_share_a_mention_keep_their_places():
    names = [["Kelp"], ["Kelp"], ["Oslo"]]
    gold = graph(Fact(1, 2, "based in"), names=names)
    assert score(gold, gold)["rel_f"] == 1
    assert score(graph(Fact(0, 2, "based in"), names=names), gold)["rel_f"] == 0


@pytest.mark.parametrize(
    "head, f",
    [
        (["The firm"], 1),
        (["firm"], 0),
        (["Ada Voss", "Kelp", "The firm"], 1),
        (["Kelp", "Tom"], 1),
        (["Kelp", "Voss(?= lives)"], 0),
    ],
)
def test_an_entity_stands_for_the_earliest_gold_one_with_most_exact_mentions(head, f):
    predicted = graph(Fact(1, 0, "based in"), names=[["Oslo"], head])
    assert score(predicted, graph(BASED))["rel_f"] == f


def test_a_split_entity_earns_a_gold_fact_once():
    names = [["Kelp"], ["The firm"], ["Oslo"], ["lives"]]
    scores = score(graph(Fact(0, 2, "based in"), Fact(1, 2, "based in"), names=names), graph(BASED))
    assert precision_recall(scores) == (0.5, 1)
    assert precision_recall(scores, "rel_mention_") == (3 / 4, 3 / 6)
    assert scores["rel_grouping_b3"] == pytest.approx(0.8)


def test_related_pairs_ignore_label_and_direction():
    made = graph(Fact(KELP, ADA, "owner"), Fact(ADA, KELP, "runs"), Fact(ADA, TOM, "knows"))
    scores = score(made, graph(FOUNDED, BASED, Fact(KELP, TOM, "hired")))
    assert precision_recall(scores) == (0, 0)
    assert precision_recall(scores, "rel_pair_") == (1 / 2, 1 / 3)


def test_within_and_across_sentences():
    scores = score(graph(FOUNDED, Fact(ADA, TOM, "knows"), BASED), graph(FOUNDED, BASED))
    assert precision_recall(scores, "rel_intra_") == (1, 1)
    assert precision_recall(scores, "rel_inter_") == (0.5, 1)


def test_the_sentences_are_the_references_own():
    eg = example(graph(BASED), graph(BASED))
    for token in eg.reference:
        token.is_sent_start = token.i == 0
    assert score_relations([eg])["rel_intra_f"] == 1


def test_evidence_is_scored_on_right_facts_whose_gold_has_some():
    hired, lives = Fact(KELP, TOM, "hired"), Fact(ADA, OSLO, "lives in")
    first, second, third = ((sentence,) for sentence in SENTENCES)
    gold = graph(
        FOUNDED._replace(evidence=first),
        BASED._replace(evidence=second + third),
        lives._replace(evidence=second),
        hired,
    )
    predicted = graph(
        FOUNDED._replace(evidence=((4, SENTENCES[1][0]),)),
        BASED._replace(evidence=((SENTENCES[1][0] + 3, len(TEXT)),)),
        hired._replace(evidence=first),
    )
    scores = score(predicted, gold)
    assert scores["rel_evidence_f"] == 1
    assert scores["rel_evidence_rule_f"] == pytest.approx(2 / 3)
    assert score(graph(hired), graph(hired))["rel_evidence_f"] is None


def test_ign_takes_seen_facts_out_of_precision_and_leaves_recall():
    text = "Kelp was set up by Ada\nVoss. Tom knows Ada."
    names = [["Ada\nVoss"], ["Kelp"], ["Tom"]]
    train = graph(FOUNDED, Fact(0, 2, "knows"), names=names, text=text)
    seen = seen_facts([annotated(train, text=text), annotated(None)])
    wrong_though_seen = Fact(ADA, TOM, "knows", score=0.8)
    predicted = graph(FOUNDED, wrong_though_seen, BASED._replace(score=0.6))
    scores = score(predicted, graph(FOUNDED, BASED), seen=seen)
    assert scores["rel_ign_f"] == pytest.approx(2 * 0.5 * 1 / 1.5)
    assert scores["rel_ign_auc"] == pytest.approx(0.5 * 0 + 0.5 * (0 + 1 / 2) / 2)
    assert scores["rel_auc"] == pytest.approx(0.5 * 1 + 0.5 * (1 / 2 + 2 / 3) / 2)
    unseen = score(predicted, graph(FOUNDED, BASED))
    assert unseen["rel_ign_f"] is unseen["rel_ign_auc"] is None


def test_an_undirected_fact_is_seen_in_both_directions():
    seen = seen_facts([annotated(graph(Fact(TOM, ADA, "knows", False)))])
    gold = graph(Fact(ADA, TOM, "knows", False))
    assert score(gold, gold, seen=seen)["rel_ign_f"] == 0


def test_the_threshold_lies_half_way_to_the_next_score():
    facts = [FOUNDED._replace(score=0.9), BASED._replace(score=0.5), Fact(0, 3, "x", score=0.1)]
    examples = [example(None, graph(FOUNDED, BASED))]
    assert best_threshold(examples, [graph(*facts)]) == pytest.approx(0.3)
    assert best_threshold(examples, [graph(*facts[:2])]) == 0.5
    assert best_threshold(examples, [graph(facts[2])]) is None
    assert best_threshold([example(None, None)], [graph(*facts)]) is None


def test_the_calibration_curve():
    facts = [FOUNDED, Fact(0, 3, "x", score=0.9), BASED._replace(score=0.3)]
    curve = calibration_curve([example(graph(*facts), graph(FOUNDED, BASED))])
    assert [part for part in curve if part.size] == [(0.3, 0.4, 1, 0.3, 1), (0.9, 1, 2, 0.95, 0.5)]
    assert curve[0] == (0, 0.1, 0, None, None)
    assert sum(part.size for part in calibration_curve([])) == 0


ends = st.integers(0, 3)
scores = st.sampled_from([0.1, 0.3, 0.5, 0.9, 1.0])
SUPPORTED = Fact(0, 1, "x", evidence=((0, 1),))
evidence = st.sampled_from([(), ((0, 1),)])
facts = st.lists(
    st.builds(Fact, ends, ends, st.just("x"), st.just(True), scores, evidence), max_size=12
)


@given(facts, facts)
def test_no_cut_beats_the_best_threshold(candidates, gold):
    def f(threshold):
        kept = graph(*(fact for fact in candidates if fact.score >= threshold))
        return score(kept, graph(*gold))["rel_f"]

    threshold = best_threshold([example(None, graph(*gold))], [graph(*candidates)])
    assert f(threshold or 0) == pytest.approx(max(f(cut) for cut in (0, 0.2, 0.4, 0.6, 1)))


@given(facts, facts, st.permutations(range(4)))
@case([Fact(0, 1, "x"), SUPPORTED], [SUPPORTED], [0, 1, 2, 3])
def test_order_and_tokens_change_no_score(predicted, gold, order):
    moved = [f._replace(head=order.index(f.head), tail=order.index(f.tail)) for f in predicted]
    letters = Doc(NLP.vocab, list(TEXT), [False] * len(TEXT))
    store.RELATIONS.write(letters, graph(*moved[::-1], names=[NAMES[i] for i in order]))
    expected = score(graph(*predicted), graph(*gold))
    assert score_relations([Example(letters, annotated(graph(*gold)))]) == expected
    assert 0 <= expected["rel_auc"] <= expected["rel_r"] + 1e-9
