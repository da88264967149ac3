"""The rows, folds and tables of the papers' experiments."""

import pytest
import srsly
import typer
from spacy.util import load_config

from scripts.papers import events, rknn, tables
from scripts.papers.cross_validate import split, summarise
from scripts.papers.jobs import choose, read_results, run_jobs


def result(steps=10):
    return {
        "budget": {"steps": steps, "batch": 2, "words": 4000, "epochs": 0.5, "dropout": None},
        "seconds_per_epoch": 12.3,
        "scores": {"rel_f": 0.25, "event_pronoun_f": 0.125},
        "by_mentions": {str(n): {"rel_f": 0.2, "rel_auc": None} for n in rknn.PERCENTS},
        "event_pronoun_f_interval": [0.1, 0.2],
    }


@pytest.mark.parametrize("rows", [rknn.ROWS, events.ROWS])
def test_no_two_rows_are_the_same_model(rows):
    models = []
    for row in rows.values():
        (component,) = load_config(row.config)["components"].values()
        assert row.model.keys() <= {*component["model"], "flat"}
        assert component["model"] | row.model not in models
        models.append(component["model"] | row.model)


def test_rows_are_chosen_by_name():
    assert choose("abc", "") == ["a", "b", "c"] and choose("abc", "c,a,c") == ["c", "a"]
    with pytest.raises(typer.BadParameter, match="'d'"):
        choose("abc", "a,d")


def test_a_finished_row_is_not_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    srsly.write_json(tmp_path / "a.json", result())
    run_jobs(pytest.fail, ["a"], tmp_path, 1)
    assert read_results(tmp_path, "ab") == {"a": result()}


@pytest.mark.parametrize(("n", "folds"), [(4, 2), (10, 10), (57, 10)])
def test_each_document_is_tested_once_and_never_where_it_is_trained_or_tuned_on(n, folds):
    texts = [f"text {i % n}" for i in range(n + 3)]
    splits = split(texts, folds, 0).values()
    assert sorted(i for parts in splits for i in parts["test"]) == list(range(len(texts)))
    for parts in splits:
        assert all(parts.values()) and sum(map(len, parts.values())) == len(texts)
        assert sum(len({texts[i] for i in part}) for part in parts.values()) == n


def test_too_few_documents_for_the_folds():
    with pytest.raises(typer.BadParameter, match="10 different texts"):
        split(list("abcde"), 10, 0)


def test_a_score_is_averaged_over_the_folds_that_have_it():
    assert summarise([{"f": 0.1}, {"f": 0.2, "g": 0.5}, {"f": 0.3}]).splitlines()[2:] == [
        "| `f` | 20.0 | 10.0 | 10.0 | 30.0 | 3 |",
        "| `g` | 50.0 | – | 50.0 | 50.0 | 1 |",
    ]


@pytest.mark.parametrize(
    ("report", "names", "line", "plots"),
    [
        (tables.report_rknn, ("lstm", "cnn-s"), "| CNN-S | 25.0 | – | – | – |", 1),
        (tables.report_events, ("paper", "rnn"), "| Plain RNN | – | – | 12.5 |", 2),
    ],
)
def test_the_tables_hold_the_rows_that_have_run(tmp_path, report, names, line, plots):
    pytest.importorskip("matplotlib")
    for steps, name in enumerate(names):
        srsly.write_json(tmp_path / f"{name}.json", result(steps))
    report(tmp_path)
    text = (tmp_path / "results.md").read_text("utf8")
    assert line in text and "different budgets" in text
    assert len(list(tmp_path.glob("*.png"))) == plots
