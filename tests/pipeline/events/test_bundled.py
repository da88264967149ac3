import pytest
import spacy

from spacy_rknn import resolve_text


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("event_pronoun_coref")
    return nlp


def test_resolves_a_pronoun_to_its_event(lab, nlp):
    doc = nlp("The plant closed in May. This cost 400 jobs.")
    assert lab.summary(doc)[1:] == (
        [["closed", "This"]],
        [("This", "closed", "The plant closed in May")],
    )
    assert resolve_text(doc) == doc.text.replace("This", "This [The plant closed in May]")


@pytest.mark.parametrize("context", ["", "The plant closed in May. "])
@pytest.mark.parametrize(
    "text",
    ["It is raining.", "I like this book.", "She said that he left.", "I sold the car that broke."],
)
def test_other_uses_of_it_this_and_that_are_not_event_pronouns(nlp, context, text):
    assert nlp(context + text)._.event_pronouns == []
