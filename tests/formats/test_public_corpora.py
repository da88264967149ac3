"""The counts that the corpora's makers publish."""

import re
from collections import Counter

import pytest

from spacy_rknn.formats import Report
from spacy_rknn.formats.corpus import read_records

NON_COMMERCIAL = ("essay", "fiction", "letter", "podcast", "whow")


@pytest.mark.parametrize(
    ("path", "format", "documents", "relations"),
    [
        pytest.param("docred", "docred", 3053, 38180, marks=pytest.mark.slow),
        ("redocred/dev_revised.json", "docred", 500, 17284),
        ("redocred/test_revised.json", "docred", 500, 17448),
        ("biored/Train.PubTator", "pubtator", 400, 4178),
        ("biored/Dev.PubTator", "pubtator", 100, 1162),
        ("biored/Test.PubTator", "pubtator", 100, 1163),
    ],
)
def test_every_relation_is_kept(path, format, documents, relations, corpora, report):
    counts = [len(record.facts) for record in read_records(corpora / path, format, report)]
    assert (len(counts), sum(counts)) == (documents, relations)


@pytest.mark.parametrize("name", ["Dev.BioC.XML", "Dev.BioC.JSON"])
def test_biored_is_the_same_in_each_format(name, corpora):
    def gold(name, format):
        records = read_records(corpora / "biored" / name, format, Report())
        return [(r.id, r.text, r.entities, r.facts) for r in records]

    assert gold(name, "bioc") == gold("Dev.PubTator", "pubtator")


def test_the_prodigy_tutorial(corpora, report):
    assert len(list(read_records(corpora / "format-samples/prodigy", "prodigy", report))) == 149
    assert report.totals()["mentions"] == (466, 466, 0)
    assert report.totals()["relations"] == (267, 263, 4)
    assert list(report.skipped) == [("relations", "repeated")]


def test_gum_event_pronouns(corpora, report):
    splits = {}
    for part in re.split(r"^#+ ", (corpora / "gum/splits.md").read_text(), flags=re.MULTILINE)[1:]:
        splits |= dict.fromkeys(re.findall(r"GUM_\w+", part), part.split()[0])
    counts = Counter()
    for record in read_records(corpora / "gum", "conllu", report):
        held_out = splits[record.id] == "train" and record.id.split("_")[1] in NON_COMMERCIAL
        counts["non-commercial" if held_out else splits[record.id]] += len(record.event_pronouns)
    assert counts == {"train": 494, "dev": 142, "test": 82, "non-commercial": 244}


def test_ecb_mentions_and_clusters(corpora, report):
    mentions, clusters = Counter(), Counter()
    for record in read_records(corpora / "ecbplus", "ecb", report):
        topic = int(record.id.split("_")[0])
        dev = topic in (2, 5, 12, 18, 21, 23, 34, 35)
        split = "test" if topic >= 36 else "dev" if dev else "train"
        mentions[split] += len(record.event_mentions)
        clusters[split] += len(record.event_clusters)
    assert mentions == {"train": 3808, "dev": 1245, "test": 1780}
    assert clusters == {"train": 566, "dev": 202, "test": 268}


@pytest.mark.parametrize(
    ("path", "format", "counts"),
    [("maven-ere", "maven-ere", (10, 318, 12)), ("tbf/TestA.key.tbf", "tbf", (1, 4, 2))],
)
def test_event_samples(path, format, counts, corpora, report):
    list(read_records(corpora / "format-samples" / path, format, report))
    kinds = ("documents", "event mentions", "event clusters")
    assert tuple(report.kept[kind] for kind in kinds) == counts
