"""What a worker reads at its start, and the options that it refuses there."""

import pytest

from streamnb import Engine, GaussianNB, save
from streamnb.consumers.cli.commands.serve import command as serve
from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.state.restore import restore
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import APP, Rig, choices, run

EPOCH = 1_700_000_000


def examples(rig):
    return restore(rig.client, APP).engine.stats()["examples"]


def parsed(*arguments):
    given = ["--app", "app", "--output", "out", *arguments]
    return serve.make_context("serve", given).params


def dated(rig, numbers, **more):
    records = [judge.event(n, at=EPOCH + n, label=judge.label_of(n), **more) for n in numbers]
    for record in records:
        rig.send(record, timestamp=record["at"] * 1000)
    return records


@pytest.mark.parametrize(
    ("start", "first"), [("earliest", 0), ("2023-11-14T22:13:27Z", 7), ("latest", 10)]
)
def test_a_new_app_begins_at_start_and_a_restart_goes_on(start, first):
    rig = Rig(start=parsed("--input", "in", "--start", start)["start"])
    dated(rig, range(10))
    rig.serve()
    dated(rig, range(10, 15))
    rig.cluster.groups["app"].offsets.clear()
    rig.serve()
    assert [p["source"]["offset"] for p in rig.predictions()] == list(range(first, 15))


@pytest.mark.parametrize("start", ["12", "soon", "01/02/2026"])
def test_a_start_that_is_no_date_is_refused(start):
    assert "is not earliest, latest or a date" in run(Rig(), "serve", "--start", start, status=2)


def test_start_latest_still_reads_the_labels_of_loaded_events(tmp_path):
    engine = Engine(GaussianNB())
    engine.process(judge.event(1, id=1))
    save(engine, path := str(tmp_path / "waiting"))
    rig = Rig(1, 1, start=port.STABLE_END, blueprint=choices(load=path))
    rig.send({"id": 1, "label": "a"}, "labels")
    rig.serve()
    assert examples(rig) == 1


@pytest.mark.parametrize("with_ids", [False, True])
def test_a_model_from_a_log_of_the_input_learns_nothing_twice(with_ids, tmp_path):
    rig, engine = Rig(), Engine(GaussianNB(), time="at", label_wait=50)
    for number in range(300):
        (record,) = dated(rig, [number], **{"id": number} if with_ids else {})
        if number < 250:
            engine.process(record)
    save(engine, path := str(tmp_path / "replayed"))
    rig.serve(blueprint=choices(load=path))
    dated(rig, [5])  # late, but new
    rig.serve()
    assert (examples(rig), len(rig.predictions())) == (301, 301)


@pytest.mark.parametrize("source", ["export", "replay"])
def test_a_model_from_the_input_itself_learns_nothing_twice(source, tmp_path):
    rig, path = Rig(2), str(tmp_path / "model")
    rig.feed(50)
    if source == "export":
        rig.serve()
        run(rig, "export", path)
    else:
        run(rig, "replay", "--topic", "in", "--model", "gaussian", "--save", path)
    rig.feed(10)
    shadow = rig.serve(app=type(APP)("shadow"), output="shadow", blueprint=choices(load=path))
    assert shadow.status.engine.stats()["examples"] == len(rig.messages("shadow")) == 60


def test_a_model_from_another_topic_learns_all_of_this_one(tmp_path):
    rig, path = Rig(), str(tmp_path / "model")
    dated(rig, range(100, 150))
    rig.serve()
    run(rig, "export", path)
    other = Rig(input="other", blueprint=choices(load=path))
    other.client.create_topic("other", 1, {})
    other.send(judge.event(0, label="a"), "other", timestamp=EPOCH * 1000)
    other.serve()
    assert examples(other) == 51


SLIPS = [
    ({"time": "create_at"}, "--time names, but they have 'created_at'"),
    ({"weight": "wieght"}, "--weight names, but they have 'weight'"),
    ({"ignore": ["number"]}, "--ignore names, but they have 'card.number'"),
    ({"label": "isFraud"}, "--label names, but they have 'is_fraud'"),
    ({"id": "paymnt"}, "--id names, but they have 'payment'"),
]
RECORD = {"created_at": EPOCH, "weight": 2, "card": {"number": 4}, "is_fraud": 0, "payment": 1}


@pytest.mark.parametrize(("settings", "named"), SLIPS)
@pytest.mark.parametrize("is_empty_at_first", [False, True])
def test_a_misspelled_field_is_named_before_any_harm_on_every_start(
    settings, named, is_empty_at_first
):
    rig = Rig(blueprint=choices(**settings))
    if is_empty_at_first:
        rig.serve()
    rig.send(RECORD)
    for _ in range(2):
        with pytest.raises(Stopped, match=named):
            rig.serve()
        rig.workers.pop().close()
    assert rig.predictions() == []
    assert (restore(rig.client, APP).engine is not None) == is_empty_at_first


@pytest.mark.parametrize("settings", [{"id": "order"}, {"id_from_key": True}, {"time": "when"}])
def test_an_id_or_a_time_that_no_event_has_stops_every_start(settings):
    rig = Rig(1, 1, blueprint=choices(**settings))
    rig.serve()
    for number in range(1000):
        rig.send(judge.event(number))
    for _ in range(2):
        with pytest.raises(Stopped, match=r"none of 1,000 events.*streamnb configure"):
            rig.serve()
        rig.workers.pop().close()
    assert rig.predictions() == []


def test_a_rare_field_stops_nothing(caplog):
    rig = Rig(blueprint=choices(ignore=["note", "x2", "debug"]))
    rig.send({"note": "a", "x1": 1})
    rig.serve()
    rig.send({"notes": 1})
    rig.serve()
    rig.feed(1000)
    rig.serve()
    assert len(rig.predictions()) == 1002
    assert "has the field 'debug', which --ignore names" in caplog.text


def test_topics_may_be_repeated_or_joined_by_commas():
    given = parsed("--input", "a", "--input", "b,a", "--labels", "c,d")
    assert (given["inputs"], given["labels"]) == (("a", "b"), ("c", "d"))


@pytest.mark.parametrize("workers", [1, 2])
def test_several_inputs_and_topics_of_labels_teach_one_model(workers):
    rig = Rig(2, 1, input="in,more", snapshot_seconds=1)
    rig.config["labels"] = "labels,reviews"
    for topic in ("more", "reviews"):
        rig.client.create_topic(topic, 1, {})
    for number in range(40):
        rig.send(judge.event(number, id=number), ["in", "more"][number % 2], answered=True)
        rig.send({"id": number, "label": "a"}, ["labels", "reviews"][number % 3 == 0])
    rig.labels = 40
    for _ in range(workers):
        rig.start()
    rig.run(8)
    rig.verdict()
    assert rig.messages(APP.snapshots[0])


def test_another_input_under_the_same_app_is_refused_unless_both_are_named():
    rig = Rig()
    rig.client.create_topic("other", 1, {})
    first = rig.start()
    rig.run()
    with pytest.raises(Stopped, match="app app reads in, and not other"):
        rig.start(input="other").step()
    rig.workers.pop()
    rig.start(input="in,other")
    for number in range(20):
        rig.feed(1)
        rig.send(judge.event(number, label="a"), "other", answered=True)
        rig.labels += 1
        rig.run(0.5)
    rig.run()
    rig.verdict()
    assert first.status.restores <= 2


@pytest.mark.parametrize("learns", [False, True])
def test_a_worker_that_learns_and_one_that_does_not_never_share_a_group(learns):
    rig = Rig(2)
    first = rig.start(learn=learns)
    rig.run()
    rig.start(learn=not learns)
    rig.feed(10)
    with pytest.raises(Stopped, match="give --no-learn to all or to none"):
        rig.run(35)
    assert first.status.records["predicted"] == 10


def test_a_killed_worker_of_the_other_kind_is_waited_for():
    rig = Rig()
    killed = rig.start()
    rig.run()
    rig.kill(killed)
    rig.feed(3)
    rig.start(learn=False)
    rig.run(15)
    assert len(rig.predictions()) == 3


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize("lost", ["all", "the last batch"])
def test_a_journal_that_is_shorter_than_the_offsets_say_stops_every_worker(lost, is_running):
    rig = Rig()
    worker = rig.start()
    rig.feed(5)
    rig.run()
    journal = rig.cluster.logs[APP.journal]
    kept = 0 if lost == "all" else len(journal.entries)
    rig.feed(5)
    rig.run()
    del journal.entries[kept:]
    if not is_running:
        rig.kill(worker)
        rig.start()
    rig.feed(5)
    for _ in range(2):
        with pytest.raises(Stopped, match=r"app-journal is shorter.*in\[0\] up to offset 10"):
            rig.run(15)
        rig.workers.pop().close()
        rig.start()
    assert len(rig.predictions()) == 10


def test_brokers_that_gain_topic_ids_stop_nothing():
    rig = Rig(1, 1, snapshot_seconds=1)
    rig.cluster.has_topic_ids = False
    rig.feed(3)
    worker = rig.start()
    rig.run()
    rig.cluster.has_topic_ids = True
    for _ in range(2):
        rig.feed(3)
        rig.run(8)
        rig.stop(worker)
        worker = rig.start()
    rig.run()
    rig.verdict()
