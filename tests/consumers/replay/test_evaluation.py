import random
from collections import Counter

import numpy as np
import pytest
from sklearn import metrics

from streamnb.consumers.replay.evaluation import curve
from tests.consumers.replay.support import jsonl, lines_of, replay, stream
from tests.data import data_file, labelled


def check_against_sklearn(summary, labels, predictions, tolerance):
    pairs = [(y, p) for y, p in zip(labels, predictions, strict=True) if p["prediction"]]
    truth, predicted = np.array([y for y, _ in pairs]), [p["prediction"] for _, p in pairs]
    names = summary["confusion"]["classes"]
    scores = np.array([[p["probabilities"].get(name, 0) for name in names] for _, p in pairs])
    assert summary["scored"] == len(pairs)
    assert summary["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))
    own = scores[truth[:, None] == np.array(names)]
    assert summary["log_loss"] == pytest.approx(-np.log(own.clip(1e-15)).mean())
    assert summary["confusion"]["counts"] == metrics.confusion_matrix(truth, predicted).tolist()
    by_class = metrics.precision_recall_fscore_support(truth, predicted, zero_division=0)
    for index, name in enumerate(names):
        ours, is_own = summary["classes"][name], truth == name
        counted = [ours[key] or 0 for key in ("precision", "recall", "f1", "support")]
        assert counted == pytest.approx([figures[index] for figures in by_class])
        ranked = [
            score(is_own, scores[:, index])
            for score in (metrics.roc_auc_score, metrics.average_precision_score)
        ]
        assert [ours["roc_auc"], ours["average_precision"]] == pytest.approx(ranked, abs=tolerance)


@pytest.mark.parametrize(("classes", "spread"), [(2, 1), (2, 0.15), (2, 30), (7, 1)])
@pytest.mark.parametrize(("held", "tolerance"), [(curve.HELD, 1e-9), (4000, 1e-3)])
def test_the_metrics_are_sklearns(tmp_path, monkeypatch, classes, spread, held, tolerance):
    monkeypatch.setattr(curve, "HELD", held)
    records = stream(6000, classes, spread) + stream(6000, classes + 1, spread * 2, seed=1)
    summary = replay(jsonl(tmp_path / "log", records), "--predictions", tmp_path / "out")
    labels = [record["label"] for record in records]
    check_against_sklearn(summary, labels, lines_of(tmp_path / "out"), tolerance)


def test_binned_metrics_are_sklearns_on_a_drifting_stream(tmp_path):
    path = data_file("elec2.jsonl.gz")
    summary = replay(path, path, "--predictions", tmp_path / "out")
    labels = [label for _, label in labelled("elec2")] * 2
    check_against_sklearn(summary, labels, lines_of(tmp_path / "out"), 1e-3)


def test_a_corrected_label_is_scored_once_as_what_it_became(tmp_path):
    records = [record | {"id": n} for n, record in enumerate(stream(400))]
    fixes = [{"id": n, "label": "c1"} for n in range(20, 400, 9)]
    summary = replay(jsonl(tmp_path / "log", records + fixes), "--predictions", tmp_path / "out")
    labels = {record["id"]: record["label"] for record in records + fixes}
    check_against_sklearn(summary, labels.values(), lines_of(tmp_path / "out"), 1e-9)


@pytest.mark.parametrize("held", [curve.HELD, 1000])
def test_a_threshold_does_what_it_is_said_to(tmp_path, monkeypatch, held):
    monkeypatch.setattr(curve, "HELD", held)
    log = jsonl(tmp_path / "log", stream(5000))
    best, precise, wide = replay(log, "--precision", 0.85, "--recall", 0.95)["thresholds"]
    assert 0.85 <= precise["precision"] < 0.86
    assert 0.95 <= wide["recall"] < 0.96
    for found in (best, precise, wide):
        got = replay(log, "--threshold", found["option"])["classes"]["c1"]
        assert (got["precision"], got["recall"]) == (found["precision"], found["recall"])


def test_an_unreachable_precision_has_no_threshold(tmp_path):
    records = [{"x": 1, "label": "abb"[n % 3]} for n in range(300)]
    summary = replay(jsonl(tmp_path / "log", records))
    assert summary["positive"] == "a"
    assert summary["thresholds"][1]["threshold"] is None


def test_calibration_bins_the_claims_for_the_class_of_interest(tmp_path):
    records = stream(3000)
    summary = replay(jsonl(tmp_path / "log", records), "--predictions", tmp_path / "out")
    pairs = zip(lines_of(tmp_path / "out"), records, strict=True)
    top = [r["label"] == "c1" for p, r in pairs if p["probabilities"].get("c1", 0) >= 0.9]
    assert summary["calibration"][-1]["count"] == len(top)
    assert summary["calibration"][-1]["observed"] == pytest.approx(np.mean(top))


@pytest.mark.parametrize("delay", [None, 0, 3, 40])
def test_the_baselines_know_only_the_labels_that_the_model_knew(tmp_path, delay):
    labels = ["b"] + [("a", "a", "b")[n // 7 % 3] for n in range(600)]
    records = [{"x": n % 5, "label": label} for n, label in enumerate(labels)]
    summary = replay(jsonl(tmp_path / "log", records), *["--delay", delay] * (delay is not None))
    known = [(labels[: n - (delay or 0)], labels[n]) for n in range(2 + (delay or 0), len(labels))]
    assert summary["scored"] == len(known)
    assert summary["baselines"] == pytest.approx(
        {
            "last_label": np.mean([past[-1] == label for past, label in known]),
            "majority": np.mean([Counter(past).most_common()[0][0] == y for past, y in known]),
        }
    )


def notices(tmp_path, records, model="categorical"):
    return " | ".join(replay(jsonl(tmp_path / "log", records), model=model)["notices"])


@pytest.mark.parametrize(
    "leak",
    [
        lambda is_rare, n: "refunded" if is_rare else ["paid", "sent"][n % 2],
        lambda is_rare, n: n + 0.5 if is_rare else -n - 0.5,
        lambda is_rare, n: f"case {n}" if is_rare else None,
    ],
)
def test_a_field_that_gives_a_rare_label_away_is_named(tmp_path, leak):
    chance = random.Random(0)
    flags = [chance.random() < 0.005 for _ in range(8000)]
    records = [{"x": n % 9, "f": leak(flag, n), "label": flag} for n, flag in enumerate(flags)]
    found = notices(tmp_path, records)
    assert "the field 'f' gives the label away" in found
    assert "'x'" not in found


def test_a_sorted_file_and_slips_of_spelling_are_named(tmp_path):
    records = stream(300, 3)
    assert notices(tmp_path, [r | {"serial": f"s{n}"} for n, r in enumerate(records)]) == ""
    assert "sorted by class" in notices(tmp_path, sorted(records, key=lambda r: r["label"]))
    assert "'C0' and 'c0'" in notices(tmp_path, [{"x": 1, "label": "C0"}, *records])
    assert "numbers as text" in notices(tmp_path, [r | {"x": f"{r['x']} kg"} for r in records])
    assert notices(tmp_path, [r | {"x": str(r["x"])} for r in records], "auto") == ""
    assert "1 values could not" in notices(
        tmp_path, [*records, {"x": 1e200, "label": "c0"}], "auto"
    )
    for day in ("31/01/2024", 45292):
        assert "seems to hold dates" in notices(tmp_path, [r | {"day": day} for r in records])
    assert "repeat an earlier 'id'" in notices(tmp_path, [r | {"id": 1} for r in records])


@pytest.mark.parametrize("name", ["iris", "pima", "segments", "phishing", "mushroom", "sms_spam"])
def test_ordinary_streams_get_no_notice(name):
    assert replay(data_file(f"{name}.jsonl.gz"), model="auto")["notices"] == []
