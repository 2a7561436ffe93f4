"""Labels that stall, do not join or cannot be read never stop the scoring, and lose nothing."""

import logging
import random

import pytest

from streamnb.consumers.decoding import Decoder
from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.monitoring.latency import Latency
from streamnb.consumers.kafka.monitoring.metrics import WorkerMetrics
from streamnb.consumers.kafka.state.restore import restore
from streamnb.engine import decode_record
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import APP, Rig, choices

EPOCH, WAIT, DELAY = 1_700_000_000, 200, 60


class Payments:
    """One event a second. Class b is reported late, and a is the default."""

    def __init__(self, workers=1, default="a", **config):
        self.rig = Rig(2, 1, blueprint=choices(label_wait=WAIT, default_label=default), **config)
        self.now, self.unsent = 0, []
        for _ in range(workers):
            self.rig.start()
        self.play(400)

    def play(self, seconds, report=None):
        for _ in range(seconds):
            self.now += 1
            event, reported = judge.event(self.now, id=self.now), self.now - DELAY
            self.rig.send(event, partition=self.now % 2, timestamp=(EPOCH + self.now) * 1000)
            if reported > 0 and judge.label_of(reported) == "b":
                (report or self.report)(reported)
            if self.now % 10 == 0:
                self.rig.run(0.5)
        self.rig.run(6)

    def report(self, id):
        self.rig.send({"id": id, "label": "b"}, "labels", timestamp=(EPOCH + self.now) * 1000)

    def stats(self):
        """Once every event is answered, and all workers agree with a fold of the whole journal."""
        rig = self.rig
        events = [p for p in rig.answerable if p[0] == "in"]
        judge.assert_each_once(rig.messages("out"), events)
        engine = judge.fresh_fold(rig.messages(APP.journal[0]))
        for each in [restore(rig.client, APP).engine, *(w.status.engine for w in rig.workers)]:
            assert (each.digest(), each.stats()) == (engine.digest(), engine.stats())
        return engine.stats()

    def assert_no_report_was_lost(self):
        self.rig.run(6)
        self.play(100)
        stats = self.stats()
        assert stats["counts"]["labelled"] + stats["counts"]["corrected"] == (self.now - DELAY) // 3
        assert (stats["broken_labels"], stats["defaults_held"]) == (None, False)
        assert (stats["waiting"] <= WAIT, stats["counts"]["withheld"]) == (True, 0)


def metric(worker, name, **labels):
    families = WorkerMetrics(worker.status, Latency()).collect()
    samples = [sample for family in families for sample in family.samples]
    return sum(s.value for s in samples if (s.name, s.labels) == (f"streamnb_{name}", labels))


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("cause", ["unjoined", "stalled"])
def test_defaults_are_held_while_reports_are_lost_and_resume_by_themselves(workers, cause, caplog):
    caplog.set_level(logging.INFO)
    app = Payments(workers, snapshot_seconds=5)
    app.play(600, lambda id: app.report(f"x{id}") if cause == "unjoined" else None)
    assert metric(app.rig.workers[0], "labels_broken", cause=cause) == 1
    assert metric(app.rig.workers[0], "defaults_held") == 1
    assert "Default labels are held back" in caplog.text
    before = app.stats()["counts"]["defaulted"]
    app.play(500)
    stats = app.stats()
    assert stats["counts"]["defaulted"] > before + 200
    assert stats["counts"]["withheld"] == pytest.approx(600, rel=0.1)
    assert stats["classes"]["b"]["recent_recall"] > 0.7
    assert "labels reach their events again" in caplog.text
    assert "were not learned, since their labels fell due in an outage" in caplog.text


@pytest.mark.parametrize("workers", [1, 2])
def test_a_deploy_that_omits_the_labels_teaches_no_default(workers, caplog):
    app = Payments(workers)
    rig, before = app.rig, app.stats()["counts"]
    for labels in (None, "labels"):
        for worker in list(rig.workers):
            rig.stop(worker)
            rig.start(labels=labels)
        if labels is None:
            app.play(600)
            assert app.stats()["counts"] == before
            assert "--labels was left out. Default labels are held back" in caplog.text
    app.assert_no_report_was_lost()


@pytest.mark.parametrize("default", ["a", None])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_flood_of_malformed_labels_waits_while_scoring_goes_on(workers, default, caplog):
    app = Payments(workers, default)
    rig = app.rig
    for _ in range(250):
        rig.send(b"<label/>", "labels")
    app.play(600)
    assert (app.stats()["broken_labels"], rig.dead_letters()) == ("unread", [])
    assert sum(metric(w, "blocked_partitions", topic="labels", partition="0") for w in rig.workers)
    assert "the labels of labels[0] wait" in caplog.text
    assert "offset 312: the record is not JSON" in caplog.text
    for worker in list(rig.workers):
        rig.stop(worker)
        rig.start(max_dead_letters=0)
    app.assert_no_report_was_lost()
    assert len(rig.dead_letters()) == 250


@pytest.mark.parametrize("workers", [1, 2])
def test_a_deleted_topic_of_labels_stops_no_worker_nor_its_replacement(workers, caplog):
    app = Payments(workers)
    rig = app.rig
    rig.cluster.delete_topic("labels")
    app.play(200, app.unsent.append)
    rig.stop(rig.workers[0])
    rig.start()
    app.play(400, app.unsent.append)
    assert app.stats()["defaults_held"]
    assert "there is no topic labels" in caplog.text
    rig.client.create_topic("labels", 1, {})
    for id in app.unsent:
        app.report(id)
    app.assert_no_report_was_lost()


def test_labels_that_expired_unread_wait_for_a_decision(caplog):
    app = Payments()
    rig = app.rig
    rig.stop(rig.workers[0])
    app.play(30)
    rig.client.delete_before(("labels", 0), 115)
    rig.start()
    app.play(10)
    assert app.stats()["broken_labels"] == "unread"
    assert "--accept-lost-input" in caplog.text


def test_labels_whose_registry_is_away_hold_up_no_event():
    is_away = False

    def decode(value, headers):
        if is_away:
            raise port.Interrupted("the registry is away")
        return decode_record(value)

    app = Payments(decoders=lambda topic: Decoder(decode) if topic == "labels" else Decoder())
    is_away = True
    app.play(600)
    assert app.stats()["defaults_held"]
    is_away = False
    app.assert_no_report_was_lost()


def test_labels_whose_leader_is_away_hold_up_no_event(monkeypatch):
    app = Payments()
    with monkeypatch.context() as away:
        logs = app.rig.cluster.logs
        away.setattr(app.rig.cluster, "rebalance", lambda group: None)
        away.delitem(logs, ("labels", 0))
        app.play(600, app.unsent.append)
        assert app.stats()["broken_labels"] == "unread"
    for id in app.unsent:
        app.report(id)
    app.assert_no_report_was_lost()


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("is_shuffled", [False, True])
def test_a_backlog_whose_labels_lack_the_time_field_is_joined(workers, is_shuffled):
    rig, loaded_at = Rig(3, 2, blueprint=choices(label_wait=100, time="at")), 1_790_000_000_000
    for number in range(1000):
        rig.send(
            judge.event(number, id=number, at=EPOCH + number), "in", number % 3, None, loaded_at
        )
    for number in random.Random(1).sample(range(1000), 1000) if is_shuffled else range(1000):
        label = {"id": number, "label": judge.label_of(number)}
        rig.send(label, "labels", number % 2, timestamp=loaded_at)
    rig.labels = 1000
    for _ in range(workers):
        rig.start(lambda call: 150 if call == "poll" else None)
    rig.run(150)
    assert rig.verdict().stats()["counts"]["expired"] == 0


def test_rare_reports_without_times_leave_every_other_event_its_default():
    rig = Rig(1, 1, blueprint=choices(label_wait=100, time="at", default_label="a"))
    for number in range(20_000):
        rig.send({"id": number, "x": 1, "at": EPOCH + number})
    for number in (500, 9000):
        rig.send({"id": number, "label": "b"}, "labels", timestamp=1_790_000_000_000)
    worker = rig.start()
    rig.run(10)
    for number in range(20_000, 20_200):
        rig.send({"id": number, "x": 1, "at": EPOCH + number})
    rig.run(10)
    counts = worker.status.engine.stats()["counts"]
    assert (counts["labelled"], counts["withheld"], counts["defaulted"] > 19_900) == (2, 0, True)


@pytest.mark.parametrize("field", [None, "at"])
def test_records_dated_next_year_expire_nothing(field, caplog):
    rig = Rig(1, 1, blueprint=choices(time=field))
    worker = rig.start()
    for number in range(100):
        time = 4_000_000_000 if 50 <= number < 60 else EPOCH + number
        event = judge.event(number, id=number, **{field: time} if field else {})
        rig.send(event, timestamp=1000 * (EPOCH if field else time))
    rig.run()
    for number in range(100):
        rig.send({"id": number, "label": "a"}, "labels", timestamp=(EPOCH + 100) * 1000)
    rig.labels = 100
    rig.run()
    rig.verdict()
    assert "10 records so far are dated over a day past the present" in caplog.text
    assert metric(worker, "future_times_total") == 10
