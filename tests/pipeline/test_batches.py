import pytest
import spacy

from spacy_rknn.pipeline.batches import annotate_stream


class Counter:
    name = "counter"

    def __init__(self):
        self.failed = []

    def predict(self, docs):
        return [1 / len(doc) for doc in docs]

    def set_annotations(self, docs, scores):
        for doc, score in zip(docs, scores, strict=True):
            doc.user_data["score"] = score

    def get_error_handler(self):
        return lambda name, pipe, docs, error: self.failed.append([doc.text for doc in docs])


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.mark.parametrize("batch_size", [1, 2, 3, 9])
def test_every_doc_is_annotated_in_order(nlp, batch_size):
    docs = annotate_stream(Counter(), map(nlp, ["a", "a b", "a b c d"]), batch_size)
    assert [doc.user_data["score"] for doc in docs] == [1, 0.5, 0.25]


def test_a_failed_batch_goes_whole_to_the_handler_and_the_stream_goes_on(nlp):
    pipe = Counter()
    docs = annotate_stream(pipe, map(nlp, ["", "a", "b", "c"]), 3)
    assert [doc.text for doc in docs] == ["c"] and pipe.failed == [["", "a", "b"]]


def test_an_error_in_the_stream_is_not_taken_for_the_pipes(nlp):
    def stream():
        yield nlp("a")
        raise OSError("the disk")

    pipe = Counter()
    with pytest.raises(OSError, match="the disk"):
        list(annotate_stream(pipe, stream(), 3))
    assert not pipe.failed
