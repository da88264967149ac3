import re

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from spacy.tokens import Doc
from spacy.training import Example

from spacy_rknn.annotations import store
from spacy_rknn.annotations.records import Coverage, EventMention, PronounLink
from spacy_rknn.scoring.counts import Counts
from spacy_rknn.scoring.events import KEYS, score_events
from spacy_rknn.scoring.matching import match_overlapping
from spacy_rknn.scoring.pronouns import bootstrap_interval, pronoun_counts, score_links

NLP = spacy.blank("en")
TEXT = (
    "The mill shut down in May. The closure hurt. This angered us, and it led to a strike. "
    "That ended. The shutdown lasted."
)
FIRST_SENTENCES = ((0, TEXT.index(" This")),)


def at(words):
    return re.search(rf"(?<!\w){re.escape(words)}(?!\w)", TEXT).span()


def link(pronoun, antecedent, clause=None, score=1.0):
    return PronounLink(at(pronoun), at(antecedent), at(clause or antecedent), score)


def annotated(mentions=None, clusters=None, links=None, **coverage):
    doc = NLP(TEXT)
    if mentions is not None:
        records = [m if isinstance(m, EventMention) else EventMention(*at(m)) for m in mentions]
        store.EVENT_MENTIONS.write(doc, records, coverage=coverage.get("of_mentions"))
    if clusters is not None:
        records = [[at(m) for m in cluster] for cluster in clusters]
        store.EVENT_CLUSTERS.write(doc, records, coverage=coverage.get("of_clusters"))
    if links is not None:
        store.EVENT_PRONOUNS.write(doc, links, coverage=coverage.get("of_links"))
    return doc


def heads_only(**coverage):
    """Gold in GUM's manner."""
    return annotated(
        [
            EventMention(*at("shut"), "", at("The mill shut down in May")),
            EventMention(*at("closure"), "", at("The closure")),
            *(EventMention(*at(word), "pronoun") for word in ("This", "it", "That")),
            "strike",
            "shutdown",
        ],
        [["shut", "closure", "This", "it", "shutdown"], ["strike", "That"]],
        [link("This", "closure"), link("it", "closure"), link("That", "strike")],
        of_mentions=Coverage(complete=False),
        **coverage,
    )


def score(predicted, gold):
    return score_events([Example(predicted, gold)])


def test_the_registered_scorer_gives_full_marks_to_the_gold():
    scorer = spacy.registry.scorers.get("spacy-rknn.event_scorer.v1")()
    gold = (["shut", "This", "hurt"], [["shut", "This"]], [link("This", "shut")])
    scores = scorer([Example(annotated(*gold), annotated(*gold))], labels=())
    assert scores == dict.fromkeys(KEYS, 1.0)


def test_unannotated_references_give_no_scores():
    assert score(heads_only(), annotated()) == dict.fromkeys(KEYS)
    assert score_events([]) == dict.fromkeys(KEYS)


def test_a_doc_with_no_predictions_scores_zero():
    scores = score(annotated(), heads_only())
    assert scores["event_pronoun_f"] == scores["event_conll_f"] == 0
    assert scores["event_clause_f"] is None


def test_each_group_is_scored_on_the_references_that_are_complete_for_it():
    triggers_only = Example(heads_only(), annotated(["shut", "hurt"]))
    alone = score(heads_only(), heads_only())
    assert alone["event_trigger_f"] is alone["event_conll_f_singletons"] is None
    mixed = score_events([Example(heads_only(), heads_only()), triggers_only])
    assert mixed["event_pronoun_f"] == mixed["event_conll_f"] == 1
    assert (mixed["event_trigger_p"], mixed["event_trigger_r"]) == (1 / 7, 1 / 2)


@pytest.mark.parametrize(
    "predicted, precision, recall",
    [
        (["shut"], 1, 0.5),
        (["mill shut down"], 1, 0.5),
        (["The mill shut down"], 0, 0),
        (["shut", "down"], 0.5, 0.5),
        (["closure hurt"], 1, 0.5),
    ],
)
def test_triggers_of_three_words_or_fewer_match_by_overlap(predicted, precision, recall):
    scores = score(annotated(predicted), annotated(["shut down", "closure"]))
    assert (scores["event_trigger_p"], scores["event_trigger_r"]) == (precision, recall)


def test_an_exact_but_long_trigger_earns_nothing_in_clusters_either():
    gold = (["The mill shut down", "closure"], [["The mill shut down", "closure"]])
    assert score(annotated(*gold), annotated(*gold))["event_muc_f"] == 0


def test_singletons_count_only_in_their_own_scores():
    gold = annotated(["shut down", "closure", "hurt", "strike"], [["shut down", "closure"]])
    scores = score(annotated(["shut", "closure", "ended"], [["shut", "closure"]]), gold)
    assert scores["event_avg_f"] == scores["event_muc_f_singletons"] == 1
    assert scores["event_b3_f_singletons"] == pytest.approx(Counts.of(2, 3, 4).f)
    assert scores["event_ceafe_f_singletons"] == pytest.approx(Counts.of(1, 2, 3).f)


def test_nothing_outside_the_regions_counts():
    part = Coverage(regions=FIRST_SENTENCES)
    mentions, clusters = ["shut", "closure", "hurt"], [["shut", "closure"]]
    gold = annotated(mentions, clusters, [], of_mentions=part, of_clusters=part, of_links=part)
    predicted = annotated(
        [*mentions, "shutdown", "led"],
        [["shut", "closure", "shutdown"], ["hurt", "led"]],
        [link("This", "hurt")],
    )
    scores = score(predicted, gold)
    assert scores["event_trigger_f"] == scores["event_avg_f"] == 1
    assert scores["event_avg_f_singletons"] == 1
    assert pronoun_counts([Example(predicted, gold)])[0].detection == Counts()


@pytest.mark.parametrize(
    "antecedent, right",
    [
        ("closure", True),
        ("shut down", True),
        ("down", False),
        ("This", False),
        ("shutdown", False),
        ("strike", False),
    ],
)
def test_any_earlier_member_of_the_cluster_but_a_pronoun_resolves(antecedent, right):
    scores = score(annotated(links=[link("it", antecedent)]), heads_only())
    assert (scores["event_pronoun_detection_p"], scores["event_pronoun_detection_r"]) == (1, 1 / 3)
    assert (scores["event_pronoun_p"], scores["event_pronoun_r"]) == (right, right / 3)


def test_one_word_of_a_longer_gold_trigger_resolves():
    gold = annotated(links=[link("This", "shut down", "The mill shut down")])
    scores = score(annotated(links=[link("This", "shut", "The mill shut down")]), gold)
    assert scores["event_pronoun_f"] == scores["event_clause_f"] == 1


def test_a_pronoun_is_credited_once_to_its_best_link():
    links = [link("it", "closure", score=0.4), link("it", "hurt", score=0.6)]
    scores = score(annotated(links=links), heads_only())
    assert (scores["event_pronoun_detection_p"], scores["event_pronoun_p"]) == (0.5, 0)


def test_the_clause_is_compared_with_the_mention_that_was_chosen():
    links = [
        link("This", "shut", "shut down in May."),
        link("it", "closure", "The closure"),
        link("That", "ended", "That ended"),
    ]
    expected = (Counts.of(4, 5, 6).f + 1) / 2
    assert score(annotated(links=links), heads_only())["event_clause_f"] == pytest.approx(expected)


def test_the_predicted_tokens_do_not_matter():
    predicted = Doc(NLP.vocab, list(TEXT), [False] * len(TEXT))
    predicted.user_data = heads_only().user_data
    assert score(predicted, heads_only()) == score(heads_only(), heads_only())


def test_links_at_or_above_a_score():
    links = [link("This", "shut", score=0.9), link("it", "hurt", score=0.7), link("us", "led")]
    examples = [Example(annotated(links=links), heads_only())]
    assert score_links(examples, 0.7) == (1 / 3, 3)
    assert score_links(examples, 0.9) == (1 / 2, 2)
    assert score_links(examples, 1.1) == (None, 0)


def test_the_bootstrap_is_seeded_and_narrows_with_more_documents():
    counts = [Counts.of(right, 5, 6) for right in range(6)]
    low, high = bootstrap_interval(counts, samples=300)
    closer_low, closer_high = bootstrap_interval(counts * 10, samples=300)
    assert low < closer_low < sum(counts, Counts()).f < closer_high < high
    assert bootstrap_interval(counts, samples=300) == (low, high)
    assert bootstrap_interval(counts[:1]) is None


ranges = st.sets(st.tuples(st.integers(0, 15), st.integers(1, 5)).map(lambda r: (r[0], sum(r))))


@given(ranges, ranges)
def test_matching_is_one_to_one_and_as_large_as_it_can_be(predicted, gold):
    def overlaps(a, b):
        return a[0] < b[1] and b[0] < a[1]

    matches = match_overlapping(predicted, gold)
    assert all(p in predicted and g in gold and overlaps(p, g) for p, g in matches.items())
    assert all(matches[span] == span for span in predicted & gold)
    table = [[overlaps(p, g) for g in gold - predicted] for p in predicted - gold] or [[]]
    most = sum(table[i][j] for i, j in zip(*linear_sum_assignment(table, maximize=True)))
    assert len(set(matches.values())) == len(matches) == len(predicted & gold) + most
