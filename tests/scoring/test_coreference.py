import json
import re
from collections import defaultdict
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn.scoring.coreference import (
    b_cubed,
    blanc,
    ceaf_e,
    coreference_scores,
    muc,
    overlap,
)
from spacy_rknn.scoring.counts import Counts

METRICS = {"muc": muc, "bcub": b_cubed, "ceafe": ceaf_e, "blanc": blanc}


@st.composite
def partitions(draw):
    clusters = defaultdict(set)
    for mention, number in draw(st.dictionaries(st.integers(0, 9), st.integers(0, 3))).items():
        clusters[number].add(mention)
    return list(clusters.values())


def read_conll(path):
    """Clusters in the order in which their numbers first appear, as the reference reads them."""
    clusters, opened = {}, defaultdict(list)
    rows = [line.split() for line in path.read_text().splitlines() if line.strip("#\t ")]
    for i, row in enumerate(row for row in rows if not row[0].startswith("#")):
        for opens, number, closes in re.findall(r"(\(?)(\d+)(\)?)", row[-1]):
            clusters.setdefault(number, [])
            if opens:
                opened[number].append(i)
            if closes:
                clusters[number].append((opened[number].pop(), i))
    return list(clusters.values())


def test_agrees_with_every_case_of_the_reference_scorer(corpora):
    folder = corpora / "coref-scorer-cases"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == 36
    for case in cases:
        table = overlap(
            *(read_conll(folder / "test" / case[k]) for k in ("key_file", "response_file"))
        )
        for name in METRICS.keys() & case["expected_metrics"].keys():
            scores = METRICS[name](table).scores()
            expected = pytest.approx(case["expected_metrics"][name], abs=1e-4)
            assert [scores[key] for key in "rpf"] == expected, (case["id"], name)


def test_a_worked_example():
    table = overlap(["abc", "defg"], ["ab", "cd", "fghi"])
    assert (muc(table).r, muc(table).p) == pytest.approx((2 / 5, 2 / 5))
    assert (b_cubed(table).r, b_cubed(table).p) == pytest.approx((35 / 84, 1 / 2))
    assert (ceaf_e(table).r, ceaf_e(table).p) == pytest.approx((1.3 / 2, 1.3 / 3))
    assert blanc(table).together == Counts.of(2, 8, 9)
    assert blanc(table).apart == Counts.of(8, 20, 12)
    scores = coreference_scores([table])
    assert scores["conll"] == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)
    assert scores["avg"] == pytest.approx((0.4 + 5 / 11 + 0.52 + (4 / 17 + 0.5) / 2) / 4)


def test_a_repeated_mention_stays_in_its_first_cluster():
    assert overlap(["ab", "c"], ["aab", "bc", "b"]) == overlap(["ab", "c"], ["ab", "c"])


def test_blanc_leaves_out_a_kind_of_pair_that_the_gold_lacks():
    assert blanc(overlap(["abc"], ["abc"])).scores()["f"] == 1
    assert blanc(overlap("abc", "abc")).scores()["f"] == 1


def test_a_corpus_sums_counts_before_dividing():
    tables = [overlap(["abcd"], ["abcd"]), overlap(["ab"], [])]
    assert coreference_scores(tables)["muc"] == pytest.approx(6 / 7)


@given(partitions(), partitions())
def test_swapping_the_sides_swaps_precision_and_recall(gold, predicted):
    for metric in (muc, b_cubed, ceaf_e):
        there, back = metric(overlap(gold, predicted)), metric(overlap(predicted, gold))
        assert (there.p, there.r) == pytest.approx((back.r, back.p))


@given(partitions(), partitions())
def test_blanc_counts_the_pairs_that_it_never_lists(gold, predicted):
    def pairs(clusters):
        together = {pair for c in clusters for pair in combinations(sorted(c), 2)}
        return together, set(combinations(sorted(set().union(*clusters)), 2)) - together

    counted = blanc(overlap(gold, predicted))
    listed = list(map(Counts.of_sets, pairs(predicted), pairs(gold)))
    assert [counted.together, counted.apart] == listed


@given(partitions(), partitions())
def test_ceaf_finds_the_best_of_all_alignments(gold, predicted):
    fewer, more = sorted([gold, predicted], key=len)
    best = max(
        sum(2 * len(a & b) / (len(a) + len(b)) for a, b in zip(fewer, order))
        for order in permutations(more)
    )
    assert ceaf_e(overlap(gold, predicted)).right == pytest.approx(best)
