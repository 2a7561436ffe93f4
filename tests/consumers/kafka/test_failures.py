"""Each row of the table of failures in docs/kafka.md, on the in-memory cluster."""

import itertools
import logging

import pytest

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka import worker as serving
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.output import scoring
from streamnb.consumers.kafka.port import Committed
from streamnb.consumers.kafka.state.restore import last_snapshot, restore
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import APP, Rig, choices

INPUT = ("in", 0)


class Killed(BaseException):
    pass


def at_call(name, action, skip=0):
    """A hook that runs the action once, at a call of this name; None stands for any call."""
    calls = itertools.count()

    def hook(call):
        return action() if name in (None, call) and next(calls) == skip else None

    return hook


def raising(error):
    def action():
        raise error

    return action


def with_snapshots(rig, count=3):
    for _ in range(count):
        rig.feed(5)
        rig.serve()
    return rig


def test_a_kill_at_any_call_loses_and_doubles_nothing():
    for skip in itertools.count():
        rig = with_snapshots(Rig(), 2)
        rig.feed(4)
        rig.send(b"{")
        worker = rig.start(at_call(None, raising(Killed), skip))
        try:
            rig.run(1.5)
            rig.stop(worker)  # which takes a snapshot, and prunes
            break
        except Killed:
            rig.kill(worker)
        rig.feed(2)
        rig.start()
        rig.run(35)
        replayed = judge.assert_same_as_replay(rig.messages("out"), rig.messages("in"))
        assert rig.verdict().digest() == replayed.digest()
    assert skip > 40


def test_a_stop_leaves_a_snapshot_and_the_group():
    rig = Rig()
    rig.feed(5)
    rig.serve()
    assert last_snapshot(rig.client, APP).engine.digest() == rig.verdict().digest()
    assert rig.cluster.groups["app"].members == []


def test_workers_join_and_leave_under_load():
    rig = Rig(4)

    def load():
        for _ in range(8):
            rig.feed(3)
            rig.run(0.25)
        rig.run(0.5)
        rig.verdict()
        return [worker.status.is_sole for worker in rig.workers]

    first = rig.start()
    assert load() == [True]
    second, _ = rig.start(), rig.start()
    assert load() == [False] * 3
    assert all(worker.status.records["predicted"] for worker in rig.workers)
    rig.stop(first)
    rig.stop(second)
    assert load() == [True]


def test_added_partitions_are_read_from_their_start():
    rig = Rig()
    rig.feed(3)
    rig.start()
    rig.run()
    rig.cluster.add_partitions("in", 3)
    rig.feed(9)
    rig.run()
    rig.verdict()
    assert rig.workers[0].status.is_sole


def test_expired_group_offsets_give_way_to_the_journals():
    rig = with_snapshots(Rig(2))
    rig.cluster.groups["app"].offsets.clear()
    rig.feed(4)
    rig.serve()
    rig.verdict()


def test_offsets_that_were_set_back_stop_the_worker():
    rig = with_snapshots(Rig())
    rig.cluster.groups["app"].offsets[INPUT] = Committed(2)
    with pytest.raises(Stopped, match=r"offset 2 of in\[0\].* 15 has been learned.*--delete"):
        rig.serve()


@pytest.mark.parametrize("call", ["begin", "deliver", "send_offsets", "offsets_reply", "commit"])
def test_a_paused_worker_is_fenced(call):
    rig = Rig()
    rig.serve()

    def pause():
        rig.workers.remove(paused)
        rig.start()
        rig.run(25)
        assert len(rig.predictions()) == 5
        rig.workers.append(paused)

    rig.feed(5)
    paused = rig.start(at_call(call, pause))
    rig.run(5)
    rig.verdict()
    assert paused.status.records["predicted"] == 0


def test_the_journal_is_sent_before_the_offsets():
    rig, seen = Rig(), []
    rig.serve()

    def look():
        ends = [rig.client.offset(APP.journal, at) for at in (port.STABLE_END, port.END)]
        seen.append(ends[1] - ends[0])

    rig.feed(1)
    rig.serve(hook=at_call("send_offsets", look))
    assert seen == [1]


@pytest.mark.parametrize("call", ["commit", "commit_reply"])
def test_a_commit_of_unknown_outcome_is_looked_up(call):
    rig = Rig()
    rig.serve()
    rig.feed(5)
    worker = rig.start(at_call(call, raising(port.Interrupted("no answer"))))
    rig.run(5)
    assert worker.status.failures == 1
    rig.verdict()
    judge.assert_same_as_replay(rig.messages("out"), rig.messages("in"))


@pytest.mark.parametrize("skip", [0, 1, 3])
@pytest.mark.parametrize("call", ["send_offsets", "commit", "commit_reply"])
def test_a_batch_that_was_scored_during_a_failed_commit_is_scored_again(call, skip, monkeypatch):
    rig, ahead = Rig(), []
    rig.serve()
    monkeypatch.setattr(serving, "BATCH", 5)
    monkeypatch.setattr(serving, "BACKLOG", 5)
    rig.feed(40)

    def fail():
        ahead.append(worker.status.engine.version)
        raise port.Interrupted("no answer")

    worker = rig.start(at_call(call, fail, skip))
    rig.run(25)
    assert ahead == [5 * (skip + 2)]
    rig.verdict()
    judge.assert_same_as_replay(rig.messages("out"), rig.messages("in"))


def test_a_backlog_is_taken_in_batches_that_fit_a_transaction(monkeypatch):
    rig, versions = Rig(), []
    rig.serve()
    monkeypatch.setattr(serving, "BATCH", 200)
    for module in (serving, scoring):
        monkeypatch.setattr(module, "FULL_BYTES", 40_000)
    rig.feed(2000)

    def note(call):
        if call == "commit":
            versions.append(worker.status.engine.version)

    worker = rig.start(note)
    rig.run(10)
    sizes = [after - before for before, after in itertools.pairwise([0, *versions])]
    assert sizes[0] + sizes[1] == 200  # The first poll knew no better.
    assert all(100 < size < 200 for size in sizes[2:-1])
    assert sum(sizes) == 2000
    rig.verdict()


@pytest.mark.parametrize("is_running", [False, True])
def test_an_absent_broker_is_waited_for(is_running, caplog):
    rig, is_down = Rig(), False

    def hook(call):
        if is_down:
            raise port.Interrupted("the broker is away")

    worker = rig.start(hook)
    if is_running:
        rig.run()
    is_down = True
    rig.feed(3)
    pauses = [worker.step() for _ in range(8)]
    assert pauses == sorted(pauses)
    assert pauses[0] < pauses[-1] == 2
    assert not worker.status.is_ready
    assert caplog.text.count("retrying: the broker is away") == 1
    is_down = False
    rig.run()
    assert worker.status.is_ready
    rig.verdict()


def test_a_broker_that_never_answers_is_given_up():
    rig = Rig()
    rig.start(lambda call: raising(port.Interrupted("no answer"))())
    rig.run(29)
    with pytest.raises(Stopped, match=r"within 30 s \(no answer\): check --bootstrap-servers"):
        rig.run(2)


def test_a_damaged_snapshot_gives_way_to_the_one_before(caplog):
    rig = with_snapshots(Rig())
    assert rig.cluster.logs[APP.journal].start > 0
    rig.damage_newest_snapshot()
    rig.start()
    rig.run()
    rig.verdict()
    assert "passed over a damaged snapshot at offset 2 of app-snapshots" in caplog.text


def test_only_two_snapshots_and_their_journal_are_kept():
    rig = with_snapshots(Rig(), 6)
    snapshots, journal = rig.cluster.logs[APP.snapshots], rig.cluster.logs[APP.journal]
    assert len(list(snapshots.committed(snapshots.start))) == 2
    assert len(list(journal.committed(journal.start))) == 1


def test_a_worker_behind_the_pruned_journal_restores():
    rig = Rig(2)
    rig.kill(sleeper := rig.serve() and rig.start())
    for _ in range(8):
        sleeper.step()
    rig.cluster.advance(11)
    with_snapshots(rig)
    rig.workers.append(sleeper)
    rig.run()
    assert sleeper.status.restores == 2
    rig.verdict()


def test_a_gap_in_the_journal_stops_the_worker():
    rig = with_snapshots(Rig())
    rig.cluster.delete_topic(APP.snapshots[0])
    with pytest.raises(Stopped, match=r"app-journal has a gap.*serve with --load"):
        rig.serve()


def test_deleted_snapshots_are_replaced_by_a_running_worker():
    rig = with_snapshots(Rig())
    worker = rig.start()
    rig.feed(1)
    rig.run()
    rig.cluster.delete_topic(APP.snapshots[0])
    rig.stop(worker)
    assert restore(rig.client, APP).engine.digest() == rig.verdict().digest()


@pytest.mark.parametrize("also_snapshots", [False, True])
def test_a_deleted_journal_never_gives_an_empty_model(also_snapshots):
    rig = with_snapshots(Rig())
    rig.cluster.delete_topic(APP.journal[0])
    if also_snapshots:
        rig.cluster.delete_topic(APP.snapshots[0])
    for _ in range(2):
        with pytest.raises(Stopped, match=r"deleted.*serve with --load"):
            rig.serve()
        rig.workers.clear()
    assert rig.messages(APP.journal[0]) == []


def test_a_journal_created_again_stops_a_running_worker():
    rig = Rig()
    rig.start()
    rig.run()
    rig.cluster.delete_topic(APP.journal[0])
    rig.client.create_topic(APP.journal[0], 1, APP.topics[APP.journal[0]])
    with pytest.raises(Stopped, match="deleted"):
        rig.run(10)


@pytest.mark.parametrize("is_running", [False, True])
def test_an_input_created_again_stops_the_worker(is_running):
    rig = with_snapshots(Rig())
    worker = rig.start()
    rig.run()
    if not is_running:
        rig.stop(worker)
        rig.start()
    rig.cluster.delete_topic("in")
    rig.client.create_topic("in", 1, {})
    rig.feed(2)
    with pytest.raises(Stopped, match=r"in was deleted and created again.*--accept-lost-input"):
        rig.run(10)
    rig.stop(rig.workers[0])
    assert rig.serve(accept_lost_input=True).status.engine.stats()["examples"] == 17
    rig.serve()


def test_input_that_expired_unread_stops_the_worker():
    rig = with_snapshots(Rig(), 1)
    rig.feed(10)
    rig.client.delete_before(INPUT, 12)
    with pytest.raises(Stopped, match=r"7 offsets of in\[0\] \(5 to 11\) expired"):
        rig.serve()
    rig.stop(rig.workers[0])
    assert rig.serve(accept_lost_input=True).status.records["predicted"] == 3


def test_markers_at_the_end_of_the_input_are_not_unread_input():
    rig = Rig()
    writer = rig.client.producer("upstream")
    for ending in (writer.commit, lambda: rig.client.producer("upstream")):
        writer.begin()
        writer.send("in", None, b'{"x": 1, "label": "a"}')
        writer.flush()
        ending()
    assert rig.serve().status.records["predicted"] == 1
    rig.client.delete_before(INPUT, 4)
    assert rig.serve().status.lag == {INPUT: 0}


@pytest.mark.parametrize(
    ("blueprint", "named"),
    [
        (choices(label="y"), "--label is 'label' in the stored state, but 'y' was given"),
        (choices(model_settings={"half_life": 9.0}), "--half-life is not set"),
    ],
)
def test_other_settings_stop_the_worker(blueprint, named):
    rig = with_snapshots(Rig(), 1)
    with pytest.raises(Stopped, match=named):
        rig.serve(blueprint=blueprint)


@pytest.mark.parametrize(
    ("partitions", "config", "named"),
    [
        (1, {"retention.ms": "5"}, "--add-config retention.ms=-1"),
        (1, {"retention.bytes": "5"}, "--add-config retention.bytes=-1"),
        (1, {"cleanup.policy": "compact"}, "--add-config cleanup.policy=delete"),
        (1, {"max.message.bytes": "5"}, "--add-config max.message.bytes=1000000"),
        (2, {}, "has 2 partitions"),
    ],
)
def test_a_journal_that_could_lose_state_is_refused(partitions, config, named):
    rig = Rig()
    rig.client.create_topic("out", 1, {})
    rig.client.create_topic("app-journal", partitions, APP.topics["app-journal"] | config)
    with pytest.raises(Stopped, match=named):
        rig.serve()


def test_topics_that_may_not_be_created_are_listed():
    rig = Rig()
    with pytest.raises(Stopped, match="not allowed") as stopped:
        rig.serve(hook=at_call("create_topic", raising(port.Refused("not allowed"))))
    assert str(stopped.value).count("kafka-topics.sh --create") == 4
    assert "app-journal --partitions 1 --config cleanup.policy=delete" in str(stopped.value)


@pytest.mark.parametrize("option", ["input", "output", "labels"])
def test_a_mistyped_topic_is_named(option):
    rig = with_snapshots(Rig(), 1)
    with pytest.raises(Stopped, match="there is no topic typo"):
        rig.serve(**{option: "typo"})


def test_the_older_of_two_workers_with_one_name_stops():
    rig = Rig()
    older = rig.start(instance="pod-0")
    rig.run()
    rig.start(instance="pod-0")
    rig.feed(3)
    with pytest.raises(Stopped, match="a newer worker has taken the name --instance pod-0"):
        rig.run()
    rig.kill(older)
    rig.run()
    rig.verdict()


def test_a_stray_message_in_the_journal_is_passed_over(caplog):
    rig = with_snapshots(Rig(), 1)
    rig.send(b"hello", APP.journal[0])
    rig.feed(2)
    assert rig.serve().status.engine.stats()["examples"] == 7
    assert "not written by streamnb" in caplog.text


def test_a_snapshot_that_fails_is_reported_and_serving_goes_on(caplog):
    rig = Rig(snapshot_seconds=1)
    worker = rig.start()
    worker.step()
    rig.cluster.configs[APP.snapshots[0]]["max.message.bytes"] = "10"
    rig.feed(3)
    with caplog.at_level(logging.WARNING):
        rig.run()
    assert worker.status.snapshot_failures == 1
    assert "bytes to app-snapshots" in caplog.text
    rig.verdict()


def test_an_output_that_kafka_refuses_is_reported_with_its_size():
    rig = Rig()
    rig.client.create_topic("out", 1, {"max.message.bytes": "10"})
    rig.feed(1)
    with pytest.raises(port.Refused, match=r"\d+ bytes to out"):
        rig.serve()
    assert rig.messages("out") == []


def test_scoring_waits_for_a_fold_that_is_far_behind(monkeypatch):
    rig = Rig(2)
    slow, quick = rig.start(), rig.start()
    rig.run()
    with monkeypatch.context() as stalled:
        stalled.setattr(slow.journal, "poll", lambda *_: {})
        for _ in range(20):
            rig.feed(2)
            rig.run(1)
    assert slow.status.records["predicted"] < 7
    assert quick.status.records["predicted"] == 20
    assert slow.status.journal_lag > 0
    rig.run()
    rig.verdict()
