"""--load, --no-learn, export and rollback, on the in-memory cluster."""

import pytest

from streamnb import Engine, GaussianNB, load, save
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.state.restore import restore
from streamnb.snapshot import digest
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import APP, Rig, choices, run


def trained(path, count):
    model = GaussianNB()
    for number in range(count):
        model.learn_one(judge.event(number), judge.label_of(number))
    save(model, path)
    return str(path)


def examples(worker):
    return worker.status.engine.stats()["examples"]


def test_load_starts_an_app_and_never_overwrites_one(tmp_path):
    rig, first = Rig(), choices(load=trained(tmp_path / "first", 10))
    for total in (12, 14, 16):
        rig.feed(2)
        assert examples(rig.serve(blueprint=first)) == total
    assert rig.predictions()[0]["prediction"] is not None
    with pytest.raises(Stopped, match=r"--load never overwrites.*streamnb rollback"):
        rig.serve(blueprint=choices(load=trained(tmp_path / "other", 3)))
    assert restore(rig.client, APP).engine.stats()["examples"] == 16


def test_of_two_first_starts_one_wins(tmp_path):
    rig, is_first = Rig(), True

    def hook(call):
        nonlocal is_first
        if call == "begin" and is_first:
            is_first = False
            rig.start(blueprint=choices(load=trained(tmp_path / "model", 10))).step()

    rig.start(hook)
    rig.run()
    assert [examples(worker) for worker in rig.workers] == [10, 10]


def test_a_worker_that_does_not_learn_leaves_the_state_alone(tmp_path):
    path = trained(tmp_path / "model", 10)
    rig = Rig(blueprint=choices(load=path))
    rig.feed(3)
    rig.send(judge.event(1, id=1))
    rig.serve(learn=False)
    rig.serve()
    assert [p["prediction"] is not None for p in rig.predictions()] == [True] * 4
    assert restore(rig.client, APP).engine.digest() == digest(load(path))


def test_a_threshold_belongs_to_the_worker_that_was_given_it():
    rig = Rig()
    for blueprint, expected in [(choices(thresholds={"b": 0.0}), "b"), (choices(), "a")]:
        rig.feed(20)
        rig.send({"x": -1.0, "y": 1.0})
        rig.serve(blueprint=blueprint)
        assert rig.predictions()[-1]["prediction"] == expected


def test_export_has_all_that_is_committed(tmp_path):
    rig = Rig()
    rig.feed(5)
    rig.serve()
    rig.feed(5)
    rig.start()
    rig.run()
    assert "10 examples" in run(rig, "export", tmp_path / "live")
    assert load(tmp_path / "live").digest() == rig.verdict().digest()
    assert "5 examples" in run(rig, "export", tmp_path / "older", "--last-snapshot")


def test_an_app_that_does_not_exist_is_named(tmp_path):
    path = trained(tmp_path / "model", 1)
    for name in ("export", "rollback"):
        assert "check --app app" in run(Rig(), name, path, status=1)


def test_a_past_version_can_be_restored():
    rig = Rig()
    for _ in range(4):
        rig.feed(5)
        rig.serve()
    assert restore(rig.client, APP, version=17).engine.stats()["examples"] == 17
    with pytest.raises(Stopped, match="the oldest kept is 15"):
        restore(rig.client, APP, version=14)


def test_a_kept_journal_reaches_every_version():
    rig = Rig(keep_journal=True)
    for _ in range(4):
        rig.feed(5)
        rig.serve()
    assert restore(rig.client, APP, version=2).engine.stats()["examples"] == 2


@pytest.mark.parametrize("workers", [1, 2])
def test_a_rollback_takes_back_labels_and_keeps_the_place(tmp_path, workers):
    rig = Rig(2, 1)
    for _ in range(workers):
        rig.start()

    def send_labels(numbers, label_of):
        for number in numbers:
            rig.send({"id": number, "label": label_of(number)}, "labels")
        rig.run()

    for number in range(10):
        rig.send(judge.event(number, id=number))
    send_labels(range(6), judge.label_of)
    run(rig, "export", good := tmp_path / "good")
    for number in range(10, 20):
        rig.send(judge.event(number, id=number))
    rig.run()
    send_labels([*range(4, 15), 99], lambda _: "wrong")
    run(rig, "rollback", good)
    rig.run()
    for worker in rig.workers:
        assert digest(worker.status.engine.model) == digest(load(good).model)
        assert worker.status.engine.stats()["early_labels"] == 0

    send_labels(range(20), judge.label_of)
    right = Engine(GaussianNB())
    for number in range(20):
        right.process(judge.event(number, label=judge.label_of(number)))
    for engine in [restore(rig.client, APP).engine, *(w.status.engine for w in rig.workers)]:
        assert digest(engine.model) == digest(right.model)
    judge.assert_each_once(rig.messages("out"), rig.answerable)


def test_a_rollback_never_turns_a_reported_event_into_the_default(tmp_path):
    rig = Rig(1, 1, blueprint=choices(default_label="fine"))
    rig.serve()
    run(rig, "export", tmp_path / "empty")
    rig.send(judge.event(1, id=1))
    rig.send(judge.event(2, id=2))
    rig.send({"id": 1, "label": "fraud"}, "labels")
    rig.serve()
    run(rig, "rollback", tmp_path / "empty")
    engine = restore(rig.client, APP).engine
    assert (engine.keeps("1"), engine.keeps("2")) == (False, True)


def test_a_rollback_to_the_present_changes_only_the_settings_given(tmp_path):
    rig = Rig(blueprint=choices(ignore=["y"]))
    rig.send(judge.event(1, id=1))
    rig.send(judge.event(2, id=2, label="a"))
    rig.serve()
    run(rig, "export", now := tmp_path / "now")
    run(rig, "rollback", now, "--label-wait", "1h")
    engine = rig.serve(blueprint=choices(label_wait=3600.0, load=str(now))).status.engine
    assert (engine.digest(), engine.settings.ignore) == (load(now).digest(), ("y",))


def test_a_rollback_between_two_batches_of_a_sole_worker(tmp_path):
    rig, pending = Rig(), []
    worker = rig.start(lambda call: pending.pop()() if call == "begin" and pending else None)
    rig.feed(5)
    rig.run()
    pending.append(lambda: run(rig, "rollback", trained(tmp_path / "model", 100)))
    rig.feed(3)
    rig.run()
    assert (examples(worker), worker.status.restores) == (103, 2)
    assert worker.status.engine.digest() == restore(rig.client, APP).engine.digest()
