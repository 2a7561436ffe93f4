"""Labels on a topic of their own, also in a backlog that is much longer than their wait."""

import pytest

from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.label_source import LabelSource
from streamnb.errors import BadInput
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import Rig, choices

WAIT, DELAY = 100, 60  # seconds
EPOCH = 1_700_000_000


def backlog(count, time_field=None):
    rig = Rig(3, 2, blueprint=choices(label_wait=WAIT, time=time_field))
    for number in range(count):
        label = {"id": number, "label": judge.label_of(number)}
        for record, topic, partition, time in [
            (judge.event(number, id=number), "in", number % 3, EPOCH + number),
            (label, "labels", number % 2, EPOCH + number + DELAY),
        ]:
            if time_field:
                rig.send(record | {"meta": {"at": time}}, topic, partition)
            else:
                rig.send(record, topic, partition, timestamp=time * 1000)
    rig.labels = count
    return rig


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("time_field", [None, "meta.at"])
def test_events_and_labels_of_a_backlog_meet(workers, time_field):
    rig = backlog(1000, time_field)
    for _ in range(workers):
        rig.start(lambda call: 150 if call == "poll" else None)
    rig.run(150)
    counts = rig.verdict().stats()["counts"]
    assert counts["expired"] == counts["unmatched_labels"] == 0


@pytest.mark.parametrize("in_a_row", [1, 4])
def test_records_dated_far_ahead_stall_nothing(in_a_row):
    rig = backlog(50)
    for _ in range(in_a_row):
        rig.send(judge.event(0), timestamp=4_000_000_000_000)
    rig.send(judge.event(0), timestamp=(EPOCH + 51) * 1000)
    rig.start()
    rig.start()
    rig.run(20)
    rig.verdict()


def test_a_label_may_come_first_twice_or_corrected():
    rig = Rig(2, 2)
    workers = [rig.start(), rig.start()]
    steps = [
        ({"id": 1, "label": "a"}, "labels", 0),
        (judge.event(1, id=1), "in", 1),
        ({"id": 1, "label": "a"}, "labels", 1),
        ({"id": 1, "label": "b"}, "labels", 0),
        ({"label": "b"}, "labels", 0),
    ]
    for step in steps:
        rig.send(*step)
        rig.run()
    for worker in workers:
        counts = worker.status.engine.stats()["counts"]
        assert [counts[name] for name in ("labelled", "repeated_labels", "corrected")] == [1, 1, 1]
    assert [judge.source_of(letter) for letter in rig.dead_letters()] == [("labels", 0, 2)]


def test_waiting_events_survive_a_restart():
    rig = Rig(1, 1)
    rig.send(judge.event(1, id=1))
    rig.serve()
    rig.send({"id": 1, "label": "a"}, "labels")
    assert rig.serve().status.engine.stats()["examples"] == 1


@pytest.mark.parametrize("id_from_key", [False, True])
def test_a_report_needs_no_label_field_and_may_have_an_id_of_its_own(id_from_key):
    source = LabelSource(id="payment", meaning="fraud")
    rig = Rig(1, 1, label_source=source, blueprint=choices(id_from_key=id_from_key))
    worker = rig.start()
    rig.send(judge.event(1, id=7), key=b"7")
    rig.run()
    rig.send({"id": "report-1", "payment": 7}, "labels", key=b"report-1")
    rig.send({"id": "report-2"}, "labels")
    rig.run()
    assert list(worker.status.engine.model.classes_) == ["fraud"]
    (letter,) = rig.dead_letters()
    assert b"check --label-id" in dict(letter.headers)["streamnb.reason"]


def test_a_default_label_needs_a_source_of_other_labels():
    rig = Rig(blueprint=choices(default_label="fine"))
    rig.send(judge.event(1, id=1))
    rig.send({"id": 1, "label": "fraud"}, answered=False)
    worker = rig.start()
    with pytest.raises(Stopped, match="every event would be learned as the default label 'fine'"):
        rig.run()
    rig.kill(worker)
    assert list(rig.serve(labels="in").status.engine.model.classes_) == ["fraud"]


def test_a_new_app_whose_events_have_no_ids_stops_before_it_commits():
    rig = Rig(1, 1)
    for number in range(1000):
        rig.send(judge.event(number, payment=number))
    rig.start()
    with pytest.raises(Stopped, match="none of 1,000 events in in has the field 'id', which --id"):
        rig.run()
    assert rig.predictions() == []


def test_later_events_without_ids_stop_nothing():
    rig = Rig(1, 1)
    rig.send(judge.event(0, id=0))
    rig.serve()
    for number in range(1000):
        rig.send(judge.event(number))
    rig.serve()
    assert len(rig.predictions()) == 1001


def test_a_threshold_for_a_misspelled_class_stops_the_worker():
    rig = Rig()
    rig.send(judge.event(0, label="fraud"))
    rig.serve()
    with pytest.raises(BadInput, match="names 'Fraud', but the model's class is 'fraud'"):
        rig.serve(blueprint=choices(thresholds={"Fraud": 0.2}))
