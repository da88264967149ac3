import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from spacy_rknn.batch.chunks import Result
from spacy_rknn.batch.journal import open_journal
from spacy_rknn.formats.texts import Text

TEXTS = [Text(i, "same", f"line {i}") for i in range(5)]
RESULTS = [Result(f"résultat\t{i}", failed=i == 2) for i in range(5)]


@given(st.integers(0, 330), st.sampled_from([b"", b"\0" * 40, b"\0\0\n", b"\n"]))
def test_a_journal_torn_anywhere_loses_and_doubles_nothing(cut, rubbish):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out")
        with suppress(KeyboardInterrupt), open_journal(output, {"a": 1}, False) as journal:
            journal.add(TEXTS, RESULTS)
            raise KeyboardInterrupt
        whole = journal.path.read_bytes()
        torn = whole[:cut] + rubbish * (b"\n" in whole[:cut])
        journal.path.write_bytes(torn)
        with open_journal(output, {"a": 1}, True) as journal:
            texts = iter(TEXTS)
            kept = list(journal.replay(texts))
            assert len(kept) >= whole[:cut].count(b"\n") - 1
            journal.add(list(texts), RESULTS[len(kept) :])
            assert list(journal.results()) == RESULTS
        assert not list(Path(folder).iterdir())
