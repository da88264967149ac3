"""Build the event model's corpora: what it trains and tunes on, and what it is reported on."""

import lzma
import re
import zlib
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc, DocBin

from spacy_rknn.annotations import store
from spacy_rknn.formats import read_corpus

from .labelled import chain_docs, masc_docs, passage_docs, read_masc_labels, written_docs
from .passages import cued_passages, dense_passages, read_masc, read_sources, word_runs

NON_COMMERCIAL = ("essay", "fiction", "letter", "podcast", "whow")
ECB_DEV, ECB_TEST = (2, 5, 12, 18, 21, 23, 34, 35), range(36, 46)
PARSED = ("passages", "cued", "written")
TRAILING_WORDS = 40
DEV_STRIDE = 25


def main(corpora: Path, nltk: Path, output: Path, parser: str = "en_core_web_sm") -> None:
    """NLTK is the `corpora` folder of NLTK's data. The report sets go to OUTPUT/report.

    The parser's tags and trees teach parts of speech and clauses in the model-labelled texts.
    """
    nlp = spacy.blank("en")
    sets = read_gum(corpora / "gum") | read_ecb(corpora / "ecbplus")
    sets |= {"masc": [], "masc_dev": []}
    sets["written"] = list(written_docs(nlp, "written_event_pronouns.txt"))
    sets["chains"] = list(chain_docs(nlp, "written_event_chains.txt"))
    masc_dev = set()
    for name, n_words, labels in read_masc_labels("masc_event_pronouns.tsv"):
        if zlib.crc32(name.encode()) % 10 == 0:
            masc_dev.add(name)
        docs = masc_docs(nlp, read_masc(nltk / "masc_tagged" / name), n_words, labels)
        sets["masc_dev" if name in masc_dev else "masc"] += docs

    held_out = [doc for name, docs in sets.items() if re.search("_dev|/", name) for doc in docs]
    docred = corpora / "docred" / "train_annotated.json.gz"
    sources = read_sources(nltk, docred, sets["ecb"], masc_dev)
    banned = word_runs(doc.text for doc in held_out)
    passages = dense_passages(sources, banned)
    labelled = list(passage_docs(nlp, passages, "passage_event_pronouns.tsv"))
    sets["passages_dev"] = labelled[::DEV_STRIDE]
    sets["passages"] = [doc for i, doc in enumerate(labelled) if i % DEV_STRIDE]
    banned |= word_runs(doc.text for doc in sets["passages_dev"])
    cued = cued_passages(sources, banned)
    sets["cued"] = list(passage_docs(nlp, cued, "cued_event_pronouns.tsv"))
    parse = spacy.load(parser, vocab=nlp.vocab, exclude=["lemmatizer", "ner"])
    for name in PARSED:
        sets[name] = list(parse.pipe(sets[name], batch_size=32))
    for name in ("ecb", "ecb_dev"):
        sets[name] = [short for doc in sets[name] if (short := validated_part(doc))]

    (output / "report").mkdir(parents=True, exist_ok=True)
    for name, docs in sets.items():
        attrs = ["ORTH", "POS", "HEAD", "DEP"] if "gum" in name or name in PARSED else ["ORTH"]
        DocBin(attrs, store_user_data=True, docs=docs).to_disk(output / f"{name}.spacy")
        pronouns = sum(len(store.EVENT_PRONOUNS.read(doc) or ()) for doc in docs)
        print(f"{name}: {len(docs)} docs, {sum(map(len, docs))} words, {pronouns} event pronouns")
    text = "\n".join(passages)
    (output / "unlabelled.txt.xz").write_bytes(lzma.compress(text.encode()))
    print(f"unlabelled: {len(passages)} passages, {len(text.split())} words")


def read_gum(folder: Path) -> dict[str, list[Doc]]:
    sets: dict[str, list[Doc]] = {"gum": [], "gum_dev": [], "report/gum": []}
    names = {"train": "gum", "dev": "gum_dev", "test": "report/gum"}
    for section in (folder / "splits.md").read_text().split("## ")[1:]:
        split = section.split()[0]
        for name, genre in re.findall(r"(GUM_([a-z]+)_\w+)", section):
            path = folder / "dep" / f"{name}.conllu"
            if split in names and path.exists():
                barred = split == "train" and genre in NON_COMMERCIAL
                sets["report/gum" if barred else names[split]] += read_corpus(path, "conllu")
    return sets


def read_ecb(folder: Path) -> dict[str, list[Doc]]:
    sets: dict[str, list[Doc]] = {"ecb": [], "ecb_dev": [], "report/ecb": []}
    for topic in sorted(int(p.name) for p in (folder / "ECB+").iterdir() if p.name.isdigit()):
        name = "report/ecb" if topic in ECB_TEST else "ecb_dev" if topic in ECB_DEV else "ecb"
        sets[name] += read_corpus(folder / "ECB+" / str(topic), "ecb")
    return sets


def validated_part(doc: Doc) -> Doc | None:
    """The Doc up to a little past its last validated sentence, with the triggers in that part."""
    coverage = store.EVENT_MENTIONS.coverage(doc)
    if not coverage.regions:
        return None
    last = doc.char_span(*max(coverage.regions), alignment_mode="expand").end
    short = doc[: doc[min(last + TRAILING_WORDS, len(doc)) - 1].sent.end].as_doc()
    mentions = tuple(m for m in store.EVENT_MENTIONS.read(doc) if coverage.covers(m.start, m.end))
    clusters = ([m for m in c if coverage.covers(*m)] for c in store.EVENT_CLUSTERS.read(doc))
    store.EVENT_MENTIONS.write(short, mentions, coverage=coverage)
    store.EVENT_CLUSTERS.write(short, tuple(c for c in clusters if len(c) > 1), coverage=coverage)
    return short


if __name__ == "__main__":
    typer.run(main)
