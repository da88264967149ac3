import numpy as np
import spacy

from spacy_rknn.annotations.words import split_words
from spacy_rknn.pipeline.events.annotate import Cuts
from spacy_rknn.pipeline.events.decode import Prediction, Resolution, TriggerLink, find_triggers
from spacy_rknn.pipeline.events.tuning import tune_cuts


def tuned(lab, copies, link=None):
    """Wrong pronoun links score 0.6 and right ones 0.99; the right trigger link scores 0.25."""
    nlp = spacy.blank("en")
    examples = lab.examples(nlp, [lab.gold(nlp, lab.stories[i]) for i in (0, 2) * copies])
    closed, closure = (2, 3), (12, 13)
    guesses = [
        (
            [closed, closure],
            [TriggerLink(closure, closed, *link or [-1.1])],
            [(6, closed, (0, 5), 0.99)],
        ),
        ([], [], [(4, (2, 3), (0, 3), 0.6)]),
    ]
    predictions = [
        Prediction(split_words(eg.predicted), triggers, links, [Resolution(*r) for r in resolved])
        for eg, (triggers, links, resolved) in zip(examples, guesses * copies)
    ]
    return tune_cuts(examples, predictions, Cuts(0.5)), examples


def test_tuning_keeps_right_links_and_drops_wrong_ones(lab):
    cuts, examples = tuned(lab, 12)
    assert cuts.link == 0.2
    assert [len(eg.predicted._.event_pronouns) for eg in examples] == [1, 0] * 12
    assert cuts.calibrate(np.array(0.6)) < 0.3


def test_an_underrated_repeated_stem_gets_a_bonus(lab):
    cuts, examples = tuned(lab, 2, link=(-3.0, True))
    assert (cuts.link, cuts.stem_bonus) == (0.5, 4.0)
    assert examples[0].predicted._.event_clusters[0][-1].start == 12


def test_a_handful_of_pronouns_changes_no_calibration(lab):
    assert tuned(lab, 2)[0]._replace(link=0.5) == Cuts(0.5)


def test_triggers_do_not_overlap():
    probabilities = np.array([[0.1, 0.2, 0.7], [0.2, 0.8, 0], [0.9, 0.1, 0], [0.3, 0.7, 0]])
    assert find_triggers(probabilities).tolist() == [[0, 2], [3, 4]]
