"""Each equation of RK-NN against a plain version, one word and one entity at a time."""

import itertools
import math

import numpy as np
import pytest
import spacy
import torch

from spacy_rknn.annotations.records import Mention
from spacy_rknn.annotations.words import N_SHAPES, split_words
from spacy_rknn.models.relations import build_rknn
from spacy_rknn.models.shim import NetworkShim
from spacy_rknn.nn.relations.classifier import Classifier
from spacy_rknn.nn.relations.memory import EntityMemory, Reasoner, SemanticMemory
from spacy_rknn.nn.relations.network import RelationNetwork
from spacy_rknn.nn.relations.pairs import Bilinear
from spacy_rknn.nn.relations.readers import READERS, build_reader
from spacy_rknn.nn.relations.settings import Settings
from spacy_rknn.pipeline.relations.mentions import tabulate
from spacy_rknn.pipeline.relations.windows import batch_windows, cut_windows

PAPER = {
    "residual": False,
    "average_messages": False,
    "pair_context": False,
    "pair_depth": 0,
    "multilabel": False,
}
# A capital letter is a word of that entity, and a run of them is one mention.
TEXTS = ["A A x B x A . X x C . B x x x x x C C .", "A x B .", "x x . A . B x A x B x A ."]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def close(a, b):
    torch.testing.assert_close(a, b, atol=2e-5, rtol=1e-4)


def gru(cell, x, state):
    xr, xz, xn = (cell.weight_ih @ x + cell.bias_ih).chunk(3)
    hr, hz, hn = (cell.weight_hh @ state + cell.bias_hh).chunk(3)
    keep = torch.sigmoid(xz + hz)
    return (1 - keep) * torch.tanh(xn + torch.sigmoid(xr + hr) * hn) + keep * state


def equation_12(memory, word, sentences):
    query = memory.query.weight @ word
    weights = [math.exp(query @ (memory.key.weight @ s) / math.sqrt(len(s))) for s in sentences]
    return sum(w / sum(weights) * (memory.value.weight @ s) for w, s in zip(weights, sentences))


def equation_14(reasoner, slots):
    weight, bias = reasoner.message.weight, reasoner.message.bias
    sums = [sum(weight @ e for j, e in enumerate(slots) if j != k) for k in range(len(slots))]
    return [gru(reasoner.gru, torch.relu(s + bias), e) for s, e in zip(sums, slots)]


def equation_7(bilinear, head, tail):
    return torch.stack([head @ w @ tail for w in bilinear.weight.unbind(1)]) + bilinear.bias


def test_semantic_memory_is_equation_12():
    memory, words, sentences = SemanticMemory(5, 4), torch.randn(2, 3, 5), torch.randn(2, 6, 4)
    got = memory(memory.ask(words), sentences)
    for b, j in itertools.product(range(2), range(3)):
        close(got[b, j], equation_12(memory, words[b, j], sentences[b]))


def test_entity_memory_is_equations_13_and_5():
    memory, slots, mentions = EntityMemory(5, 4), torch.randn(1, 2, 4), torch.randn(1, 3, 4)
    read = memory.read(slots, torch.tensor([[[0.0, 1], [0, 0]]]))[0]
    close(read, torch.stack([memory.project.weight @ slots[0, 1], torch.zeros(5)]))
    written = memory.write(slots, mentions[:, [2, 1]], torch.tensor([[[True], [False]]]))[0]
    close(written, torch.stack([gru(memory.gru, mentions[0, 2], slots[0, 0]), slots[0, 1]]))


def test_reasoner_is_equation_14_and_ignores_padding():
    reasoner, slots = Reasoner(4, average=False), torch.randn(1, 5, 4)
    got = reasoner(slots, reasoner.connect(torch.tensor([[[1.0], [1], [1], [0], [0]]])))
    close(got[0, :3], torch.stack(equation_14(reasoner, slots[0, :3])))


@pytest.mark.parametrize("kind", READERS)
def test_a_readers_summary_is_equation_10_or_11_whatever_the_padding(kind):
    reader, words = build_reader(kind, 5, 8, 2, 2, 10).eval(), torch.randn(2, 6, 5)
    states, summary = reader(words, torch.arange(6) < torch.tensor([[4], [6]]))
    alone = reader(words[:1, :4], torch.ones(1, 4, dtype=torch.bool))[0][0]
    close(states[0, :4], alone)
    close(summary[0], alone.max(0).values if kind in ("transformer", "cnn") else alone[-1])


def test_bilinear_is_equation_7():
    bilinear, heads, tails = Bilinear(3, 4), torch.randn(1, 2, 3), torch.randn(1, 2, 3)
    close(bilinear(heads, tails)[0, 1, 0], equation_7(bilinear, heads[0, 1], tails[0, 0]))


@pytest.mark.parametrize("complete", [True, False])
@pytest.mark.parametrize("multilabel", [True, False])
def test_the_loss_is_equation_8_with_a_chance_of_being_noticed(multilabel, complete):
    classifier = Classifier(3, [False] * 2, [False] * 2, multilabel)
    classifier.noticed.copy_(torch.tensor([0.3, -1.0]))
    logits, gold = torch.randn(1, 1, 2, 2), torch.tensor([[[[0.0, 1], [0, 0]]]])
    holds = logits.sigmoid() if multilabel else logits.exp() / (1 + logits.exp().sum(-1, True))
    close(classifier.probabilities(logits), holds)
    (a, b), (c, d) = (holds * (1 if complete else classifier.noticed.sigmoid()))[0, 0]
    chances = [(1 - a) * b, (1 - c) * (1 - d)] if multilabel else [b, 1 - c - d]
    loss = classifier.loss(logits, gold, torch.tensor([complete]))
    close(loss[0, 0], -torch.stack(chances).log())


def mentions_of(tokens):
    runs = [(key, list(run)) for key, run in itertools.groupby(enumerate(tokens), lambda x: x[1])]
    return [(run[0][0], run[-1][0] + 1, "ABC".index(key)) for key, run in runs if key in "ABC"]


def read_batched(network, texts, vectors):
    nlp, windows = spacy.blank("en"), []
    for text in texts:
        words, spans = split_words(nlp(text)), mentions_of(text.split())
        mentions = [Mention(*words.offsets(first, end), "T") for first, end, _ in spans]
        table = tabulate(words, mentions, [entity for *_, entity in spans], ["T"])
        windows += cut_windows(words, table, np.array(table.owners), 100, network.settings.flat)
    bases = np.cumsum([0, *map(len, vectors[:-1])])
    batch = NetworkShim(None).tensors(batch_windows(windows, bases, range(0, 3 * len(texts), 3)))
    vectors = torch.cat(vectors)
    return network.read(vectors, batch, network.empty_memory(vectors, 3 * len(texts))).logits


def read_plainly(network, text, vectors):
    """Equations 1 to 7, in the paper's order."""
    rknn, tokens = network.rknn, text.split()
    mentions = mentions_of(tokens)
    slots = [torch.zeros(8) for _ in {entity for *_, entity in mentions}]
    pooled, sentences = [[] for _ in slots], []
    ends = [i + 1 for i, token in enumerate(tokens) if token == "."]
    ends = ends[-1:] if network.settings.flat else ends
    for start, end in zip([0, *ends], ends):
        inputs = []
        for j in range(start, end):
            k = "ABC".find(tokens[j])
            x = plain = torch.cat([vectors[j], rknn.entity_ids.weight[k + 1]])
            if rknn.semantic_memory and sentences:
                x = x + equation_12(rknn.semantic_memory, plain, sentences)
            if rknn.entity_memory and k >= 0:
                x = x + rknn.entity_memory.project.weight @ slots[k]
            inputs.append(x)
        (states,), (summary,) = rknn.reader(
            torch.stack(inputs)[None], torch.ones(1, end - start) > 0
        )
        sentences.append(summary)
        for first, last, k in mentions:
            if start <= first < end:
                pooled[k].append(states[first - start : last - start].mean(0))
                if rknn.entity_memory:
                    slots[k] = gru(rknn.entity_memory.gru, pooled[k][-1], slots[k])
        if rknn.reasoner:
            slots = equation_14(rknn.reasoner, slots)
    if not rknn.entity_memory:
        slots = [torch.stack(states).logsumexp(0) for states in pooled]
        slots = [(x - x.mean()) / (x.var(correction=0) + 1e-5).sqrt() / 8 for x in slots]
    return {
        (h, t): network.classifier.output(equation_7(network.bilinear, slots[h], slots[t]))
        for h, t in itertools.permutations(range(len(slots)), 2)
    }


def make_network(**choices):
    model = build_rknn(
        spacy.registry.layers.get("noop.v1")(), reader_width=8, pair_width=12, **choices
    )
    settings = Settings(**model.shims[0].settings)
    return RelationNetwork(settings, 6, N_SHAPES, 1, [False] * 2, [False] * 2).eval()


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    "off",
    [
        [],
        ["reasoner"],
        ["reasoner", "semantic_memory"],
        ["reasoner", "entity_memory"],
        ["reasoner", "semantic_memory", "entity_memory"],
    ],
)
def test_a_batch_of_documents_reads_as_the_paper_reads_each(reader, off):
    network = make_network(reader=reader, reader_depth=2, **PAPER, **dict.fromkeys(off, False))
    vectors = [torch.randn(len(text.split()), 6) for text in TEXTS]
    logits = read_batched(network, TEXTS, vectors)
    for b, text in enumerate(TEXTS):
        for (h, t), expected in read_plainly(network, text, vectors[b]).items():
            close(logits[b, h, t], expected)


@pytest.mark.parametrize("reader", READERS)
def test_a_flat_network_reads_a_document_as_one_sentence_however_long(reader):
    network = make_network(reader=reader, reader_depth=2, flat=True, **PAPER)
    assert not (network.rknn.semantic_memory or network.rknn.entity_memory or network.rknn.reasoner)
    texts = [*TEXTS, "A " + "x " * 45 + ". B " + "x " * 45 + "."]
    vectors = [torch.randn(len(text.split()), 6) for text in texts]
    logits = read_batched(network, texts, vectors)
    for b, text in enumerate(texts):
        for (h, t), expected in read_plainly(network, text, vectors[b]).items():
            close(logits[b, h, t], expected)


def test_the_default_network_is_blind_to_padding():
    network = make_network()
    for parameter in network.parameters():
        parameter += 0.2 * torch.randn_like(parameter)
    vectors = [torch.randn(len(text.split()), 6) for text in TEXTS]
    together = read_batched(network, TEXTS, vectors)
    for b, text in enumerate(TEXTS):
        alone = read_batched(network, [text], [vectors[b]])[0]
        close(together[b, : len(alone), : len(alone)], alone)
