import zipfile

import pytest

from scripts.fetch_corpora import CORPORA, Corpus, checksum, fetch, used_files


@pytest.fixture
def corpus(tmp_path):
    """A corpus in a local folder, and in an archive with other files."""
    (tmp_path / "local/dep").mkdir(parents=True)
    (tmp_path / "local/dep/a.txt").write_text("a")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("top/dep/a.txt", "a")
        archive.writestr("top/README", "b")
    corpus = Corpus(((tmp_path / "all.zip").as_uri(),), r"dep/\w+\.txt", "")
    return corpus._replace(sha256=checksum(corpus, tmp_path / "local"))


@pytest.mark.parametrize("local", [None, "local"])
def test_an_archive_and_a_local_copy_give_the_same(corpus, tmp_path, local):
    fetch(corpus, tmp_path / "out", local and tmp_path / local)
    assert used_files(corpus._replace(files=".*"), tmp_path / "out") == ["dep", "dep/a.txt"]
    fetch(corpus._replace(urls=()), tmp_path / "out", None)


def test_a_changed_corpus_is_refused(corpus, tmp_path):
    (tmp_path / "local/dep/a.txt").write_text("changed")
    with pytest.raises(ValueError, match="checksum"):
        fetch(corpus, tmp_path / "out", tmp_path / "local")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", CORPORA)
def test_the_published_checksums(corpora, name):
    assert checksum(CORPORA[name], corpora / name) == CORPORA[name].sha256
