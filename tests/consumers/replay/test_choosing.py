"""What a replay says about abstaining, costs, changes and other settings."""

import random

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from streamnb.consumers.replay.evaluation import curve
from streamnb.consumers.replay.evaluation.changes import changes_in
from streamnb.consumers.replay.evaluation.comparison import Trial, difference
from streamnb.consumers.replay.evaluation.sums import CORRECT, SCORED
from streamnb.consumers.replay.evaluation.totals import Totals, average_precision
from tests.consumers.replay.support import jsonl, lines_of, refusal, replay, run, stream


def published(tmp_path, records, *options):
    """The summary, and each record beside its prediction."""
    out = tmp_path / "out.jsonl"
    summary = replay(jsonl(tmp_path / "log", records), "--predictions", out, *options)
    pairs = zip(records, lines_of(out), strict=True)
    return summary, [(record, line) for record, line in pairs if line["probabilities"]]


def payments(count, seed=0):
    chance = random.Random(seed)
    for _ in range(count):
        is_fraud = chance.random() < 0.04
        yield {
            "x": chance.gauss(2 * is_fraud, 1),
            "amount": round(chance.uniform(1, 200), 2),
            "label": "fraud" if is_fraud else "fine",
        }


def test_top_3_accuracy_is_that_of_the_published_top_3(tmp_path):
    summary, pairs = published(tmp_path, stream(3000, classes=12), "--top", 3)
    hits = [record["label"] in line["probabilities"] for record, line in pairs]
    assert summary["top_3_accuracy"] == pytest.approx(np.mean(hits))
    assert summary["lead"] == "top_3_accuracy"
    assert summary["log_loss"] == replay(tmp_path / "log")["log_loss"]


@pytest.mark.parametrize("held", [50_000, 500])
@pytest.mark.parametrize("options", [[], ["--threshold", "c2=0.3"]])
def test_each_min_confidence_does_what_it_is_said_to(tmp_path, monkeypatch, held, options):
    monkeypatch.setattr(curve, "HELD", held)
    records = stream(5000, classes=3, spread=0.7)
    rows = replay(jsonl(tmp_path / "log", records), "--accuracy", 0.85, *options)["answers"]
    assert [row["goal"] for row in rows] == ["accuracy", "share", "share", "share"]
    assert 0.85 <= rows[0]["accuracy"] < 0.855
    for row in rows:
        least = ["--min-confidence", row["min_confidence"]]
        summary, pairs = published(tmp_path, records, *least, *options)
        right = [r["label"] == line["prediction"] for r, line in pairs if line["prediction"]]
        found = pytest.approx((len(right) / len(pairs), np.mean(right)))
        assert (row["answered"], row["accuracy"]) == found
        assert (summary["answers"][0]["answered"], summary["answers"][0]["accuracy"]) == found


@pytest.mark.parametrize("late", [[], ["--delay", 50]])
@pytest.mark.parametrize(("miss", "alarm"), [("amount", 5), (40, "amount"), (10, 1)])
def test_the_cheapest_threshold_costs_what_it_is_said_to(tmp_path, miss, alarm, late):
    records = list(payments(6000))
    costs = ["--miss-cost", miss, "--false-alarm-cost", alarm, *late]
    summary, pairs = published(tmp_path, records, *costs)
    row = summary["thresholds"][0]
    scores = np.array([line["probabilities"]["fraud"] for _, line in pairs])
    is_fraud = np.array([record["label"] == "fraud" for record, _ in pairs])
    at_stake = np.array([r.get(c := miss if r["label"] == "fraud" else alarm, c) for r, _ in pairs])

    def cost(flagged):
        return at_stake[flagged != is_fraud].sum()

    assert (summary["lead"], row["goal"]) == ("average_precision", "cost")
    assert row["cost"] == pytest.approx(cost(scores >= row["threshold"]))
    assert row["cost"] <= 1.01 * min(cost(scores >= each) for each in scores[is_fraud])
    assert row["saved"] == pytest.approx(cost(scores > 1) - row["cost"])
    assert row["cost_as_predicted"] == pytest.approx(cost(scores > 0.5))
    again = replay(tmp_path / "log", *costs, "--threshold", row["option"])["thresholds"][0]
    assert again["cost_as_predicted"] == pytest.approx(row["cost"])


def test_a_corrected_label_replaces_the_first_in_the_cost(tmp_path):
    records = [record | {"id": n} for n, record in enumerate(payments(500))]
    costs = ["--miss-cost", "amount", "--false-alarm-cost", 5]
    fine = next(record for record in reversed(records) if record["label"] == "fine")
    before = replay(jsonl(tmp_path / "log", records), *costs)["thresholds"][0]
    after = replay(
        jsonl(tmp_path / "log", [*records, {"id": fine["id"], "label": "fraud"}]), *costs
    )
    gap = after["thresholds"][0]["cost_with_no_alarms"] - before["cost_with_no_alarms"]
    assert gap == pytest.approx(fine["amount"])


def test_costs_that_cannot_be_used_are_named(tmp_path):
    records = list(payments(500))
    log = jsonl(tmp_path / "log", records)
    alarm = ["--false-alarm-cost", 5]
    assert "give both" in refusal(log, *alarm)
    assert "0 or more" in refusal(log, *alarm, "--miss-cost", -1)
    assert "give --miss-cost 'amount'" in refusal(log, *alarm, "--miss-cost", "amonut")
    assert "--field amount=ignored" in refusal(log, *alarm, "--miss-cost=amount", "--ignore=amount")
    assert "No threshold would" in run("replay", log, *alarm, "--miss-cost", 0).stdout
    next(r for r in reversed(records) if r["label"] == "fraud")["amount"] = -3
    summary = replay(jsonl(log, records), *alarm, "--miss-cost", "amount")
    assert "1 records have no amount of 0 or more in 'amount'" in summary["notices"][0]
    summary = replay(jsonl(log, stream(300, classes=3)), *alarm, "--miss-cost", 9)
    assert "give --positive" in summary["notices"][0]


def totals_of(labels, predictions, scores=None):
    totals = Totals(by_period=True)
    totals.focus = [1]
    facts = np.column_stack([labels, predictions, labels, labels, np.ones_like(labels)])
    scores = predictions if scores is None else scores
    totals.add(facts.astype(np.intp), np.column_stack([1 - scores, scores]).astype(float))
    return totals


@pytest.mark.parametrize("run_length", [1, 20])
def test_a_steady_or_learning_stream_has_no_changes(run_length):
    for seed in range(20):
        random = np.random.default_rng(seed)
        labels = np.repeat(random.random(20_000 // run_length) < 0.3, run_length)
        is_wrong = random.random(20_000) < 0.05 + 0.4 * np.exp(-np.arange(20_000) / 2000)
        assert changes_in(totals_of(labels, labels ^ is_wrong), ["a", "b"]) == []


def test_each_change_is_marked_once_where_it_happened():
    for seed in range(20):
        random, position = np.random.default_rng(seed), np.arange(30_000)
        labels = random.random(30_000) < np.where(position < 20_000, 0.1, 0.25)
        surge = np.where(position < 9000, 0, 0.3 * np.exp(-np.abs(position - 9000) / 800))
        totals = totals_of(labels, labels ^ (random.random(30_000) < 0.05 + surge))
        errors, mix = changes_in(totals, ["a", "b"])
        assert (errors["class"], mix["class"]) == (None, "b")
        assert (errors["at"], mix["at"]) == pytest.approx((9000, 20_000), abs=400)


def test_the_summary_says_where_the_labels_changed_meaning(tmp_path):
    swapped = [r | {"x": 1 - r["x"], "y": 1 - r["y"]} for r in stream(1000, spread=0.4, seed=1)]
    log = jsonl(tmp_path / "log", stream(3000, spread=0.4) + swapped)
    (change,) = replay(log)["changes"]
    assert change["at"] == pytest.approx(3000, abs=50)
    assert "errors rose from" in run("replay", log, "--model", "gaussian").stdout


def test_binned_average_precision_is_near_the_exact():
    random = np.random.default_rng(0)
    labels = random.random(20_000) < 0.02
    scores = 1 / (1 + np.exp(4 - 3 * labels - random.normal(0, 1.5, 20_000)))
    histogram = totals_of(labels, scores > 0.5, scores).histograms[1]
    (found,) = average_precision(histogram.sum(axis=2, keepdims=True))
    assert found == pytest.approx(average_precision_score(labels, scores), abs=0.01)


def test_the_interval_holds_the_true_difference_as_often_as_it_claims():
    random, held = np.random.default_rng(0), []

    def trial(chances):
        sums = np.zeros((6, 20))
        sums[SCORED], sums[CORRECT] = 500, random.binomial(500, chances)
        return Trial("", {"accuracy": sums[CORRECT].sum() / 10_000}, sums, None)

    for _ in range(2000):
        ease = random.uniform(0.6, 0.8, 20)
        luck = random.normal(0, 0.03, 20)  # Whole stretches suit one setting better.
        low, high = difference(trial(ease), trial(ease + luck), "accuracy", 0.05)["interval"]
        held.append(low < 0 < high)
    assert 0.93 < np.mean(held) < 0.97


def test_settings_are_compared_as_if_each_were_replayed_alone(tmp_path):
    log = jsonl(tmp_path / "log", [r | {"leak": r["label"] == "fine"} for r in payments(6000)])
    options = ["--ignore x", "--half-life 1e6", "--priors learned"]
    compare = [word for text in options for word in ("--compare", text)]
    summary = replay(log, "--ignore", "leak", *compare, "--save", tmp_path / "m.snb")
    assert summary["digest"] == replay(log, "--ignore", "leak")["digest"]
    blind, faded, same = (other["measures"] for other in summary["comparison"])
    alone = replay(log, "--ignore", "x,leak")
    assert list(blind) == ["average_precision", "accuracy", "log_loss"]
    assert {name: found["value"] for name, found in blind.items()} == {n: alone[n] for n in blind}
    assert (blind["average_precision"]["verdict"], blind["log_loss"]["verdict"]) == ("worse",) * 2
    assert faded["average_precision"]["verdict"] == same["log_loss"]["verdict"] == "unclear"
    text = run("replay", log, "--ignore", "leak,x", "--compare", "--model gaussian").stdout
    assert "95% interval" in text


def test_a_comparison_that_cannot_be_made_is_refused(tmp_path):
    log = jsonl(tmp_path / "log", stream(50))
    assert "No such option" in refusal(log, "--compare", "--save x")
    assert "has no --alpha" in refusal(log, "--compare", "--alpha 2")
    assert "in quotes" in refusal(log, "--compare", "half-life=5")
    assert "reads the log again" in refusal("-", "--compare", "--half-life 5")
