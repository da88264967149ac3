import pytest
import spacy

from spacy_rknn.annotations.words import split_words


@pytest.mark.parametrize(
    "marked",
    [
        "It rained. |We left!! |Why?",
        'He said "Go." |"No," she said.',
        '"Why?" he asked. |(It was late.) |Nobody knew.',
        "She joined Acme Inc. |The firm grew. |Dr. Lee and J. A. Kim left.",
        "A heading\r\n\r\n|The text is\nwrapped.\n|It ends.",
        'He said " Go . " |She left . |" Why ? "',
        "all lower. |still two",
    ],
)
def test_sentences_are_found_by_rule(marked):
    text = marked.replace("|", "")
    offsets = split_words(spacy.blank("en")(text)).sentence_offsets()
    assert [text[start:end] for start, end in offsets] == [s.strip() for s in marked.split("|")]
