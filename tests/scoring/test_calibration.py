import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_rknn.scoring.calibration import Calibration


def test_a_fit_recovers_the_true_chances():
    random = np.random.default_rng(0)
    scores = random.uniform(0.01, 0.99, 5000)
    right = random.random(5000) < 1 / (1 + np.e * np.sqrt((1 - scores) / scores))
    assert Calibration.fit(scores, right) == pytest.approx((0.5, -1), abs=0.1)


def test_a_fit_never_turns_the_order_round():
    scores = np.linspace(0.01, 0.99, 200)
    assert Calibration.fit(scores, scores < 0.5).slope > 0


@settings(derandomize=True, max_examples=50)
@given(st.floats(0.3, 2), st.floats(-2, 2), st.floats(0.01, 0.99))
def test_the_inverse_undoes_it(slope, intercept, score):
    line = Calibration(slope, intercept)
    assert line.inverse()(line(score)) == pytest.approx(score)
