"""Events on disk: they change no result, and a folder's faults lose nothing."""

import os
import pickle
import random
import signal
import subprocess
import sys

import pytest

from streamnb import Engine, GaussianNB, StoreError, load, save
from streamnb.engine import Store, rolled_back
from streamnb.engine.waiting import store as store_module
from streamnb.engine.waiting.index import LevelIndex, fingerprint_of, level_of
from streamnb.errors import StoreDamaged
from streamnb.snapshot import from_bytes, to_bytes
from streamnb.snapshot.migration.engine import engine_from_format_1

TWINS = ("e4451522", "e5031093")
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and file modes")


def store_of(memory_bytes, *place):
    store = Store(*place)
    store.memory_bytes = memory_bytes
    return store


def stream(seed, count):
    """Events, labels that are late, early, repeated or wrong, and jumps of the clock."""
    chance, time = random.Random(seed), 0.0
    for n in range(count):
        time += chance.choice([0.1] * 200 + [30])
        id = max(0, n // 2 - int(chance.expovariate(1 / 300)) + 20)
        event = {f"f{n % 3 + j}": chance.gauss(0, 1) for j in range(2 if n % 50 else 150)}
        label = {"id": id, "label": chance.choice("aab")}
        yield chance.choice([event | {"id": n // 2}] * 3 + [label] * 2 + [event | label]), time


def fill(engine, start, stop):
    for n in range(start, stop):
        engine.process({"id": n, "v": n + 0.5})
    return engine


@pytest.mark.parametrize("memory_bytes", [0, 3000, 100_000])
@pytest.mark.parametrize(
    "settings",
    [{}, {"label_wait": 150}, {"label_wait": 150, "default_label": "a"}, {"max_waiting": 700}],
    ids=str,
)
def test_nothing_depends_on_what_is_on_disk(settings, memory_bytes):
    plain = Engine(GaussianNB(), **settings)
    spilled = Engine(GaussianNB(), state_dir=store_of(memory_bytes), **settings)
    most_on_disk = 0
    for n, (record, time) in enumerate(stream(memory_bytes, 6000)):
        assert spilled.process(record, time).scores == plain.process(record, time).scores
        most_on_disk = max(most_on_disk, spilled.events_on_disk)
        if n == 1500:
            earlier, stored = (plain.capture(), spilled.capture()), to_bytes(plain)
        elif n == 2500:
            spilled = Engine.restore(spilled.capture())
        elif n == 3500:
            spilled = from_bytes(to_bytes(spilled), state_dir=spilled.store).subject
        elif n == 4500:
            assert to_bytes(earlier[1]) == stored, "a capture followed its engine"
            plain = rolled_back(plain.capture(), earlier[0])
            spilled = rolled_back(spilled.capture(), earlier[1])
        if n % 500 == 0:
            assert to_bytes(spilled) == to_bytes(plain)
    assert (spilled.digest(), spilled.stats()) == (plain.digest(), plain.stats())
    assert pickle.loads(pickle.dumps(spilled)).digest() == plain.digest()
    assert most_on_disk > 400 > plain.events_on_disk


def test_a_restart_does_not_change_which_segments_are_written():
    unbroken, restarted = (Engine(GaussianNB(), state_dir=store_of(200_000)) for _ in range(2))
    for n, (record, time) in enumerate(stream(1, 6000)):
        unbroken.process(record, time)
        restarted.process(record, time)
        if n % 97 == 0:
            restarted = Engine.restore(restarted.capture())
    names = [[s.name for s in each.capture().on_disk()] for each in (unbroken, restarted)]
    assert names[0] == names[1] != []


def test_by_default_every_event_waits_and_a_small_stream_touches_no_disk(monkeypatch):
    monkeypatch.setattr(Store, "open", None)
    engine = fill(Engine(GaussianNB()), 0, 20_000)
    assert engine.settings.max_waiting is None
    assert (engine.stats()["waiting"], engine.events_on_disk) == (20_000, 0)


def test_lifting_the_limit_ends_the_sample_at_once():
    engine = fill(Engine(GaussianNB(), max_waiting=100), 0, 1000)
    engine.configure(max_waiting=None)
    stats = fill(engine, 1000, 2000).stats()
    assert (stats["waiting"], stats["sampled_share"]) == (1100, 1)


@pytest.mark.parametrize(("stored", "meant"), [(1_000_000, None), (999_999, 999_999)])
def test_the_limit_that_format_1_stored_by_default_is_lifted(stored, meant):
    ledger = engine_from_format_1({"settings": {"max_waiting": stored}, "clock": [0.0]})
    assert ledger["settings"] == {"max_waiting": meant}


@pytest.mark.parametrize("seed", range(3))
def test_the_index_agrees_with_a_set(seed):
    chance, index, pairs = random.Random(seed), LevelIndex(), []
    fingerprints = [chance.getrandbits(32) for _ in range(300)]
    for step in range(1, 6000):
        if pairs and chance.random() < (0.3 if step < 3000 else 0.75):
            index.remove(*pairs.pop(chance.randrange(len(pairs))))
        else:
            pairs.append((chance.choice(fingerprints), step))
            index.add(*pairs[-1])
        asked = chance.choice(fingerprints)
        wanted = {address for fingerprint, address in pairs if fingerprint == asked}
        assert {index.address(asked, n) for n in range(len(wanted) + 1)} == wanted | {0}
    assert sorted(index.addresses()) == sorted(address for _, address in pairs)


def test_ids_with_one_level_and_one_fingerprint_are_told_apart():
    one, other = TWINS
    assert (level_of(one), fingerprint_of(one)) == (level_of(other), fingerprint_of(other))
    engine = Engine(GaussianNB(), state_dir=store_of(0))
    engine.process({"id": one, "v": 1})
    assert not engine.keeps(other)
    engine.process({"id": other, "v": 2})
    for id in TWINS:
        engine.process({"id": id, "label": id})
    assert engine.stats()["examples"] == 2
    assert engine.stats()["counts"]["corrected"] == 0


def test_the_file_does_not_grow_while_events_come_and_go(tmp_path):
    engine = Engine(GaussianNB(), label_wait=5000, state_dir=store_of(500_000, tmp_path, "app"))
    sizes = []
    for n in range(60_000):
        engine.process({"id": n, "v": n + 0.5}, n)
        if n % 20_000 == 19_999:
            sizes.append((tmp_path / "app.events.sqlite").stat().st_size)
    assert 100_000 < sizes[-1] < 1.2 * sizes[0]


def test_segments_that_are_nearly_empty_give_their_room_back():
    engine = fill(Engine(GaussianNB(), state_dir=store_of(1_000_000)), 0, 20_000)
    before = sum(each.stored.size for each in engine.capture().queues[0].segments)
    for n in range(20_000):
        if n % 100:
            engine.process({"id": n, "label": "a"})
    after = sum(each.stored.size for each in engine.capture().queues[0].segments)
    assert 0 < after < before / 10
    assert all(engine.keeps(str(n)) for n in range(0, 20_000, 100))


def test_a_full_disk_refuses_the_next_record_and_loses_nothing(tmp_path):
    engine = fill(Engine(GaussianNB(), state_dir=store_of(100_000, tmp_path)), 0, 1000)
    engine.store.row("PRAGMA max_page_count = 20", ())
    with pytest.raises(StoreError, match=f"{tmp_path} has no room .* --state-dir"):
        fill(engine, 1000, 100_000)
    taken = engine.version
    assert to_bytes(engine) == to_bytes(fill(Engine(GaussianNB()), 0, taken))
    engine.store.row("PRAGMA max_page_count = 1000000", ())
    assert fill(engine, taken, 9000).digest() == fill(Engine(GaussianNB()), 0, 9000).digest()


def test_a_folder_that_cannot_be_made_is_named_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match=r"cannot write .*file.*--state-dir"):
        Engine(GaussianNB(), state_dir=tmp_path / "file" / "state")


def test_an_altered_event_is_never_learned(tmp_path):
    engine = fill(Engine(GaussianNB(), state_dir=store_of(0, tmp_path, "app")), 0, 10)
    engine.store.row("UPDATE blocks SET data = (SELECT max(data) FROM blocks)", ())
    for use in (engine.digest, lambda: engine.process({"id": 3, "label": "a"})):
        with pytest.raises(StoreDamaged, match="damaged"):
            use()
    assert engine.stats()["examples"] == 0


def test_a_file_is_loaded_onto_disk(tmp_path, monkeypatch):
    save(engine := fill(Engine(GaussianNB()), 0, 5000), tmp_path / "saved")
    monkeypatch.setattr(store_module, "MEMORY_BYTES", 100_000)
    loaded = load(tmp_path / "saved", state_dir=tmp_path / "state")
    assert loaded.events_on_disk > 4000
    assert loaded.digest() == engine.digest()


@posix
def test_only_the_owner_can_read_the_folder(tmp_path):
    folder = tmp_path / "state"
    fill(Engine(GaussianNB(), state_dir=store_of(0, folder, "app")), 0, 10)
    modes = [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())]
    assert modes == [0o700, 0o600, 0o600]


WRITER = """
import sys, itertools, streamnb
store = streamnb.engine.Store(*sys.argv[1:])
store.memory_bytes = 100_000
engine = streamnb.Engine(streamnb.GaussianNB(), state_dir=store, label_wait=3000)
for n in itertools.count():
    engine.process({"id": n, "v": n + 0.5}, n)
    if n == 5000:
        print(engine.events_on_disk, flush=True)
"""


def kill_a_writer(*place, **options):
    command = [sys.executable, "-c", WRITER, *place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as writer:
        try:
            assert int(writer.stdout.readline()) > 1000
        finally:
            writer.send_signal(signal.SIGKILL)


@posix
def test_a_killed_process_leaves_no_temporary_file(tmp_path):
    kill_a_writer(env=os.environ | {"TMPDIR": str(tmp_path)})
    assert list(tmp_path.iterdir()) == []


@posix
def test_a_kill_among_writes_leaves_whole_segments(tmp_path):
    for _ in range(3):
        kill_a_writer(tmp_path, "app")
        store = Store(tmp_path, "app")
        store.open()
        assert len([store.find(name).whole() for name in list(store.unused)]) > 10
        store.release()


@posix
def test_a_forked_child_cannot_spoil_its_parents_events():
    engine = fill(Engine(GaussianNB(), state_dir=store_of(0)), 0, 10)
    before = engine.digest()
    if (child := os.fork()) == 0:
        try:
            fill(engine, 10, 20)
        except StoreError as error:
            os._exit(7 if "after the fork" in str(error) else 1)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert engine.digest() == before
