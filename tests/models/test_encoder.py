import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st

from scripts.narrow_encoder import remove_units
from spacy_rknn.models.encoder import build_encoder
from spacy_rknn.nn.encoder import Pieces

TEXTS = [
    "It rained.",
    "The plant closed in May. This cost 400 jobs. " * 9,
    "She sold the firm too.",
]


@pytest.fixture(scope="module")
def encoder():
    return build_encoder("bundled:events", int8=False, mixed_precision=False).initialize()


@given(st.lists(st.integers(1, 30), max_size=12), st.integers(0, 90), st.integers(0, 9))
def test_batches_hold_each_window_once_and_keep_to_their_limits(lengths, size, padding):
    mask = torch.arange(30) < torch.tensor(lengths).view(-1, 1)
    ids = torch.arange(len(lengths))[:, None].expand(-1, 30)
    batches = Pieces(ids, ids, mask, ids, 0).split(size, padding)
    found = [(int(i[0]), int(m.sum())) for b in batches for i, m in zip(b.ids, b.mask)]
    assert sorted(found) == list(enumerate(lengths))
    for batch in batches:
        assert len(batch.ids) == 1 or batch.ids.numel() <= size
        assert (~batch.mask).sum(1).max() <= padding


def test_windows_that_share_a_pass_get_the_vectors_that_they_get_alone(encoder):
    docs = list(spacy.blank("en").pipe(TEXTS))
    for together, alone in zip(encoder.begin_update(docs)[0], encoder.predict(docs), strict=True):
        np.testing.assert_allclose(together, alone, atol=1e-4)


def test_dropout_spares_the_attention_weights(encoder):
    shim = encoder.shims[0]
    shim.set_dropout(0.25)
    layer = shim.network.transformer.encoder.layer[0]
    assert (layer.attention.self.dropout.p, layer.output.dropout.p) == (0, 0.25)


def test_narrowing_removes_a_unit_that_others_can_stand_in_for():
    units = torch.randn(4000, 6, generator=torch.Generator().manual_seed(0))
    units[:, 2], units[:, 5] = units[:, 0] - units[:, 1], 1
    weights = torch.tensor([[1.0, 2, 3, 1, 1, 0], [2, 1, -3, 1, -1, 4]])
    before = units @ weights.T
    kept = remove_units(weights, units.T @ units, 4).tolist()
    assert len(kept) == 4 and {3, 4} < set(kept)
    after = units[:, [*kept, 5]] @ weights[:, [*kept, 5]].T
    assert (after - before).norm() < 0.05 * before.norm()
