import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn.nn.events.batch import TAGS, Text
from spacy_rknn.nn.events.candidates import IMPOSSIBLE, SpanEncoder
from spacy_rknn.nn.events.losses import antecedent_loss, undersample
from spacy_rknn.nn.events.network import EventNetwork, Search


def make_text(*lengths):
    before = torch.cat([torch.arange(n) for n in lengths])
    after = torch.cat([torch.arange(n).flip(0) for n in lengths])
    characters = (before[:, None] + torch.arange(4)).byte()
    features = torch.zeros(len(before), 4, dtype=torch.uint8)
    return Text(lengths, before, after, before // 4, before % 5, before % 5, characters, features)


def make_network(verb_filter=True):
    torch.manual_seed(0)
    settings = {"reader": "bilstm", "character_width": 6, "attention": True, "features": ["pos"]}
    search = Search(0.5, 3, 5, verb_filter, None)
    return EventNetwork(search, 4, width=8, max_width=3, **settings).eval()


def test_a_span_is_its_ends_and_an_attention_weighted_sum():
    encoder, states = SpanEncoder(4, 3, True, []), torch.randn(6, 4)
    spans = encoder(states, make_text(6), torch.arange(6))
    for width in (1, 2, 3):
        words = states[2 : 2 + width]
        summed = (encoder.attention(words).softmax(0) * words).sum(0)
        mixed = torch.nn.functional.gelu(encoder.mix(torch.cat([words[0], words[-1], summed])))
        assert torch.allclose(spans[2, width - 1], encoder.norm(words[0] + mixed), atol=1e-5)


@given(st.integers(1, 9), st.integers(1, 9))
def test_a_document_scores_the_same_after_another(first, second):
    network, vectors = make_network(), torch.randn(first + second, 4)

    def scores(start, *lengths):
        reading = network.read(vectors[-sum(lengths) :], make_text(*lengths))
        rows = torch.arange(start, start + second)
        links = network.score_links(reading, torch.arange(sum(lengths)))[0][start:]
        pronouns = network.score_pronouns(reading, rows)
        clauses = network.score_clauses(reading, rows)
        return reading.triggers[rows].exp(), pronouns.exp(), links.exp().sum(1), clauses.exp()

    for together, alone in zip(scores(first, first, second), scores(0, second)):
        assert torch.allclose(together, alone, rtol=1e-3, atol=1e-9)


@pytest.mark.parametrize("verb_filter", [True, False])
def test_the_verb_filter_bars_auxiliaries(verb_filter):
    network, text = make_network(verb_filter), make_text(6)
    text.features[3, 0] = TAGS.index("AUX")
    reading = network.read(torch.randn(6, 4), text)
    reading.tags[1, TAGS.index("AUX")] = 9
    barred = network.score_pronouns(reading, torch.tensor([5]))[0, :, 0] == IMPOSSIBLE
    assert barred.tolist() == [False, verb_filter, False, verb_filter, False]


def test_the_loss_is_the_marginal_likelihood_or_the_cross_entropy():
    scores = torch.tensor([[math.log(2), math.log(5), IMPOSSIBLE]] * 3)
    gold = torch.tensor([[0, 1, 1, 0], [0.5, 0.5, 0, 0], [0, 0, 0, 1]])
    losses = antecedent_loss(scores, gold, torch.tensor([False, True, False]))
    assert losses.tolist() == pytest.approx([math.log(8 / 7), math.log(8 * 4) / 2, 0], abs=1e-5)


@pytest.mark.parametrize("ratio", [1, 4])
def test_undersampling_keeps_the_right_pairs_and_a_ratio_of_wrong_ones(ratio):
    torch.manual_seed(0)
    right = torch.arange(20).expand(500, -1) == 3
    kept = undersample(torch.zeros(500, 20), right, ratio) == 0
    assert kept[right].all()
    assert kept[~right].sum() / 500 == pytest.approx(ratio, rel=0.15)
