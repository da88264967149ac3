import spacy
from spacy.tokens import Doc, Span

from spacy_rknn.pipeline.tokens import with_plain_tokens


def test_finer_tokens_keep_the_features_and_the_sentences():
    nlp = spacy.blank("en")
    doc = Doc(
        nlp.vocab,
        words=["Ada Voss", "ruled", "1867–1934", "Peace", "followed"],
        pos=["PROPN", "VERB", "NUM", "NOUN", "VERB"],
        morphs=["", "Tense=Past", "", "", "Tense=Past"],
        sent_starts=[True, False, False, True, False],
    )
    doc.cats = {"news": 1.0}
    doc.spans["event_types"] = [Span(doc, 1, 2, "reign")]
    plain = with_plain_tokens(doc, nlp.make_doc)
    assert [len(sentence) for sentence in plain.sents] == [6, 2]
    assert [token.pos_ for token in plain][:4] == ["PROPN", "PROPN", "VERB", "NUM"]
    assert plain[2].morph.get("Tense") == ["Past"]
    assert [(s.start, s.label_) for s in plain.spans["event_types"]] == [(2, "reign")]
    assert plain.cats == doc.cats
