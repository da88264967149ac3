import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn import EventPronoun, RknnError, resolve_text

NLP = spacy.blank("en")


def annotated(text, *links):
    """Each link is (pronoun, antecedent, the clause's start and end, score), in tokens."""
    doc = NLP(text)
    doc._.event_pronouns = [
        EventPronoun(doc[p : p + 1], doc[a : a + 1], doc[start:end], score)
        for p, a, start, end, score in links
    ]
    return doc


@pytest.fixture
def doc():
    text = "The {mill}\r\nclosed.  This hurt, and it was sad.\n"
    return annotated(text, (8, 5, 0, 6, 0.9), (12, 9, 8, 10, 0.4))


def test_only_confident_pronouns_are_rewritten(doc):
    assert resolve_text(doc) == doc.text.replace("This", "This [The {mill} closed]")


def test_template_and_score(doc):
    text = resolve_text(doc, "{{{antecedent}}}", min_score=0.4)
    assert text == "The {mill}\r\nclosed.  {closed} hurt, and {hurt} was sad.\n"


@given(st.text("ab \n🙂.", min_size=1), st.sets(st.integers(0, 12)), st.text("xy "))
def test_the_offsets_undo_the_rewrites(text, places, template):
    doc = annotated(text, *((p, 0, 0, 1, 1.0) for p in places if p < len(NLP(text))))
    resolved, rewrites = resolve_text(doc, template, offsets=True)
    assert len(rewrites) == len(doc._.event_pronouns)
    for rewrite in reversed(rewrites):
        start, end = rewrite.replacement
        assert resolved[start:end] == template
        resolved = resolved[:start] + text[slice(*rewrite.pronoun)] + resolved[end:]
    assert resolved == text


@pytest.mark.parametrize("template", ["{event}", "{}", "{clause", "{clause.upper}", "{clause:d}"])
def test_a_bad_template_is_refused_even_with_nothing_to_rewrite(template):
    with pytest.raises(RknnError, match="template"):
        resolve_text(annotated("Hello"), template)


def test_bad_arguments_name_the_remedy(doc):
    with pytest.raises(RknnError, match="add_pipe"):
        resolve_text(NLP("Hello"))
    with pytest.raises(RknnError, match=r"nlp\(text\)"):
        resolve_text("Hello")
    with pytest.raises(RknnError, match="min_score"):
        resolve_text(doc, min_score=70)
