"""A worker whose events are on disk: Kafka is the truth, and the folder a cache."""

import logging
import random
import tempfile

import pytest

from streamnb import Engine, GaussianNB, StoreError, load, save
from streamnb.consumers.kafka import port, transactions
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.clients import CLIENTS
from streamnb.consumers.kafka.state import journal, segments
from streamnb.consumers.kafka.state.restore import restore
from streamnb.consumers.kafka.state.segments import Catalogue
from streamnb.consumers.kafka.state.snapshots import Place, safe_from_pruning
from streamnb.engine.waiting import store
from tests.consumers.kafka import folders, judge
from tests.consumers.kafka.live import ON_DISK, LiveApp
from tests.consumers.kafka.older import older_worker
from tests.consumers.kafka.rig import APP, Rig, choices, run


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(store, "MEMORY_BYTES", 64_000)


@pytest.fixture
def downloads(monkeypatch):
    """The segments that are taken from Kafka."""
    taken, split = [], segments.blocks_in
    monkeypatch.setattr(segments, "blocks_in", lambda data: taken.append(data) or split(data))
    return taken


def send_events(rig, count):
    for number in range(rig.events, rig.events + count):
        partition = number % rig.cluster.topics["in"].partitions
        rig.send(judge.event(number, id=number), partition=partition)
    rig.events += count


def send_labels(rig, numbers):
    for number in numbers:
        rig.send({"id": number, "label": judge.label_of(number)}, "labels")
        rig.labels += 1


def with_waiting(count, partitions=1, **config):
    rig = Rig(partitions, 1, **config)
    send_events(rig, count)
    rig.serve()
    return rig


def assert_every_label_joins(rig, **config):
    send_labels(rig, range(rig.events))
    worker = rig.start(**config)
    rig.run(6)
    stats = worker.fold.engine.stats()
    assert (stats["examples"], stats["waiting"], stats["early_labels"]) == (rig.events, 0, 0)
    assert restore(rig.client, APP).engine.digest() == worker.fold.engine.digest()


def size_of(rig, partition):
    return sum(len(message.value) for message in rig.messages(partition[0]))


def test_a_small_app_has_no_topic_of_segments():
    assert APP.segments[0] not in with_waiting(100).cluster.topics


def test_a_sound_folder_is_used_and_an_empty_one_is_filled(tmp_path, downloads):
    rig = with_waiting(1000, state_dir=str(tmp_path / "first"))
    assert rig.serve().fold.engine.events_on_disk > 900
    assert downloads == []
    assert_every_label_joins(rig, state_dir=str(tmp_path / "second"))
    assert downloads != []


def test_a_stale_folder_takes_only_what_it_lacks(tmp_path, downloads):
    rig = with_waiting(2000, state_dir=str(tmp_path))
    send_events(rig, 200)
    rig.serve(state_dir=None)
    downloads.clear()
    count = len(rig.serve().fold.capture().on_disk())
    assert 0 < len(downloads) < count / 5


def test_the_folder_of_a_worker_that_takes_no_snapshots_serves_too(tmp_path, downloads):
    rig = Rig(2, 1)
    workers = [rig.start(state_dir=str(tmp_path / name)) for name in "ab"]
    rig.run(8)
    send_events(rig, 1000)
    rig.run()
    for worker in workers:
        rig.stop(worker)
    for name in "ab":
        assert rig.serve(state_dir=str(tmp_path / name)).fold.engine.events_on_disk > 900
    assert rig.messages(APP.segments[0]) != [] == downloads


@pytest.mark.parametrize("harm", [folders.lose, folders.cut_short, folders.scribble])
@pytest.mark.parametrize("seed", range(3))
def test_a_folder_that_came_to_harm_is_rebuilt(tmp_path, harm, seed):
    rig = with_waiting(600, state_dir=str(tmp_path))
    harm(tmp_path, random.Random(seed))
    assert_every_label_joins(rig)


def test_damage_that_shows_only_when_a_label_comes_is_mended(tmp_path, caplog):
    rig = with_waiting(600, state_dir=str(tmp_path))
    worker = rig.start()
    rig.run()
    worker.store.row("UPDATE blocks SET checksum = 0 WHERE id % 256 = 2", ())
    send_labels(rig, range(600))
    rig.run(6)
    assert "read from Kafka again" in caplog.text
    assert worker.fold.engine.stats()["examples"] == 600
    judge.assert_each_once(rig.messages("out"), rig.answerable)


def test_a_snapshot_costs_what_changed():
    rig = with_waiting(3000)
    before = size_of(rig, APP.segments)
    send_events(rig, 100)
    worker = rig.serve()
    assert 0 < size_of(rig, APP.segments) - before < worker.status.snapshot_bytes < before / 5


def test_the_topic_of_segments_is_pruned_though_one_event_waits_for_ever(monkeypatch):
    monkeypatch.setattr(segments, "SLACK", 2)
    rig = with_waiting(1, blueprint=choices(max_waiting=400))
    for _ in range(25):
        for number in range(rig.events, rig.events + 200):
            rig.send(judge.event(number, id=number, label="a"))
        rig.events += 200
        engine = rig.serve().fold.engine
    assert engine.keeps("0")
    start, end = (
        rig.client.offsets([APP.segments], at)[APP.segments] for at in (port.START, port.END)
    )
    assert end - start <= 4 * len(engine.capture().on_disk())
    rig.damage_newest_snapshot()
    assert restore(rig.client, APP).engine.digest() == engine.digest()


def test_a_writer_that_was_overtaken_is_not_relied_on():
    def place(floor, topic="t"):
        return Place("", 0, [], [], catalogue=Catalogue(topic, floor, [(b"name", floor)]))

    places = {1: place(5), 2: place(9), 3: place(7), 4: place(9), 5: place(20, "deleted")}
    assert list(safe_from_pruning(places | {6: Place("", 0, [], [])}, "t")) == [1, 2, 4, 6]


def test_lost_segments_stop_a_new_worker_and_a_folder_brings_them_back(tmp_path):
    rig = with_waiting(600, state_dir=str(tmp_path))
    send_events(rig, 10)
    rig.serve()
    rig.client.delete_before(
        APP.segments, rig.client.offsets([APP.segments], port.END)[APP.segments]
    )
    with pytest.raises(Stopped, match="has a gap"):
        restore(rig.client, APP)
    send_events(rig, 10)
    rig.serve()
    assert_every_label_joins(rig, state_dir=None)


def test_load_export_configure_audit_and_rollback_carry_events_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(transactions, "PIECE_BYTES", 5000)
    first = Engine(GaussianNB())
    for number in range(600):
        first.process(judge.event(number, id=number, label="a" if number < 300 else None))
    save(first, tmp_path / "first")
    rig = Rig(1, 1, blueprint=choices(load=str(tmp_path / "first")), keep_journal=True)
    worker = rig.start()
    send_labels(rig, range(300, 500))
    rig.run()
    assert journal.Piece in map(type, judge.changes_in(rig.messages(APP.journal[0])))
    run(rig, "export", tmp_path / "live", "--state-dir", tmp_path / "scratch")
    assert load(tmp_path / "live").digest() == worker.fold.engine.digest() != first.digest()
    assert first.digest() in run(rig, "audit", "--model-version", first.version)
    run(rig, "rollback", tmp_path / "first")
    run(rig, "configure", "--max-waiting", 5000)
    rig.run()
    engine = worker.fold.engine
    assert (engine.stats()["waiting"], engine.stats()["labelled_kept"]) == (300, 300)
    assert (engine.model.examples, engine.settings.max_waiting) == (300, 5000)
    assert engine.events_on_disk > 500
    run(rig, "configure", "--max-waiting", 0)
    rig.run()
    rig.stop(worker)
    restored = restore(rig.client, APP).engine
    assert (restored.digest(), restored.settings.max_waiting) == (engine.digest(), None)


def test_an_upgrade_carries_events_on_disk(monkeypatch):
    monkeypatch.setattr(transactions, "PIECE_BYTES", 5000)
    rig = Rig(1, 1)
    old = older_worker(rig)
    send_events(rig, 600)
    rig.run()
    rig.stop(old)
    assert_every_label_joins(rig)


def test_a_folder_of_another_app_or_in_use_is_refused(tmp_path):
    rig = Rig(state_dir=str(tmp_path))
    worker = rig.start()
    with pytest.raises(StoreError, match="in use by another worker: give each worker a --state"):
        rig.start()
    rig.stop(worker)
    with pytest.raises(StoreError, match="belongs to app app: give app other a --state-dir"):
        rig.start(app=type(APP)("other"))
    rig.serve()


def test_a_full_disk_stops_the_worker_and_loses_nothing(tmp_path):
    rig = Rig(1, 1, state_dir=str(tmp_path))
    worker = rig.start()
    worker.store.row("PRAGMA max_page_count = 8", ())
    send_events(rig, 1500)
    with pytest.raises(StoreError, match=r"no room .*free some space"):
        rig.run()
    rig.kill(worker)
    rig.cluster.advance(30)
    assert_every_label_joins(rig)
    rig.verdict()


def test_with_no_disk_the_worker_says_so_at_the_start_and_uses_memory(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    rig = Rig(1, 1)
    with caplog.at_level(logging.WARNING):
        worker = rig.start()
    assert "cannot write" in caplog.text
    assert "--state-dir" in caplog.text
    send_events(rig, 600)
    rig.run()
    rig.stop(worker)
    send_labels(rig, range(600))
    assert rig.serve().fold.engine.stats()["examples"] == 600


@pytest.mark.broker
@pytest.mark.parametrize("client", CLIENTS)
def test_on_a_real_broker_a_new_folder_is_filled_and_a_used_one_refused(client, broker, tmp_path):
    with LiveApp(broker.address, client, tmp_path, labels=1) as app:
        app.program = ON_DISK
        first = app.serve("--state-dir", tmp_path / "first")
        app.feed(judge.event(number, id=number) for number in range(300))
        app.await_predictions(300)
        intruder = app.serve("--state-dir", tmp_path / "first")
        assert intruder.wait(60) == 1
        assert "in use by another worker" in intruder.log.read_text().splitlines()[-1]
        app.terminate(first)
        assert app.client.offsets([app.app.segments], port.END)[app.app.segments] > 0
        app.serve("--state-dir", tmp_path / "second")
        app.feed(({"id": n, "label": judge.label_of(n)} for n in range(300)), app.labels)
        app.await_versions(600)
        assert app.export().stats()["examples"] == 300
