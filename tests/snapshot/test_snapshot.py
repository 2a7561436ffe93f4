import os
import stat
import struct
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb import BadInput, Engine, GaussianNB, load, save
from streamnb.engine.packing import pack, unpack
from streamnb.models import MODELS
from streamnb.snapshot import SnapshotError, atomic_write, digest, from_bytes, to_bytes, verify
from tests.engine.streams import examples, messy, messy_engine, trained

RESUME = """
import sys, streamnb
from tests.engine.streams import messy
for path in sys.argv[1:]:
    engine = streamnb.load(path)
    for record in list(messy(engine.model.kind, 400))[200:]:
        engine.process(record)
    print(engine.digest())
"""


def test_a_new_process_goes_on_as_if_there_had_been_no_stop(tmp_path, pytestconfig):
    expected = []
    for kind in MODELS:
        engine = messy_engine(kind, 50)
        for n, record in enumerate(messy(kind, 400)):
            if n == 200:
                save(engine, tmp_path / kind)
            engine.process(record)
        expected.append(engine.digest())
    printed = subprocess.check_output(
        [sys.executable, "-c", RESUME, *(tmp_path / kind for kind in MODELS)],
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        cwd=pytestconfig.rootpath,
        text=True,
    )
    assert printed.split() == expected


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_comes_back_with_the_types_of_its_labels_and_keys(kind, tmp_path):
    labels = [1, "1", ("a", 2.5), b"raw", False, 10**30]
    rows = [({1: n % 5, "1": n % 3, ("x", "y"): n % 2}, labels[n % 6]) for n in range(60)]
    model = MODELS[kind]()
    for x, y in rows[:30]:
        model.learn_one(x, y)
    save(model, tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert type(loaded) is type(model)
    for x, y in rows[30:]:
        assert repr(loaded.predict_proba_one(x)) == repr(model.predict_proba_one(x))
        loaded.learn_one(x, y)
        model.learn_one(x, y)
    assert digest(loaded) == digest(model)


@pytest.mark.parametrize("kind", MODELS)
def test_a_model_saved_while_threads_teach_it_is_whole(kind):
    model, rows = MODELS[kind](), examples(kind, 1000)
    threads = [
        threading.Thread(target=lambda: [model.learn_one(x, y) for x, y in rows]) for _ in range(2)
    ]
    for thread in threads:
        thread.start()
    while True:
        is_done = not any(thread.is_alive() for thread in threads)
        copy = from_bytes(to_bytes(model)).subject
        assert copy.class_counts.total() == copy.core.examples
        if is_done:
            break
    assert copy.class_counts.total() == 2000


scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(st.characters()),
    st.binary(),
)
trees = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(scalars | st.tuples(scalars), inner)
    ),
    max_leaves=10,
)


@given(trees)
def test_plain_data_comes_back_as_it_went_in(tree):
    assert repr(from_bytes(to_bytes(GaussianNB(), extra=tree)).extra) == repr(tree)


@pytest.mark.parametrize(
    "array", [np.zeros((0, 3)), np.arange(6, dtype=">i4").reshape(2, 3).T, np.array([True])]
)
def test_arrays_come_back_equal_and_writable(array):
    back = unpack(pack(array))
    assert np.array_equal(back, array)
    assert back.flags.writeable


def test_many_events_survive_in_order():
    engine = trained(label_wait=3000)
    for n in range(2500):
        engine.process({"id": n, f"f{n % 3}": n}, n)
    loaded = from_bytes(to_bytes(engine)).subject
    for n in range(2500, 4000):
        loaded.process({"id": n, "v": 1}, n)
    assert [n for n in range(2500) if loaded.keeps(str(n))] == list(range(999, 2500))


def test_every_cut_and_every_changed_byte_is_refused():
    engine = trained()
    engine.process({"id": 1, "v": 1})
    data = to_bytes(engine)
    verify(data)
    for position in range(len(data)):
        with pytest.raises(SnapshotError, match=r"^mine is (cut short|empty)"):
            from_bytes(data[:position], "mine")
        with pytest.raises(SnapshotError, match=r"^mine "):
            verify(data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :], "mine")
    with pytest.raises(SnapshotError, match="damaged"):
        from_bytes(data + b"\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b'{"v": 1}\n', "not a streamnb snapshot"),
        (lambda data: data[:8] + struct.pack("<I", 3) + data[12:], "format 3.*upgrade"),
        (lambda data: data[:8] + struct.pack("<I", 0) + data[12:], "format 0.*1 to 2"),
    ],
)
def test_foreign_and_newer_files_are_refused_by_name(change, message, tmp_path):
    (tmp_path / "odd.snb").write_bytes(change(to_bytes(GaussianNB())))
    with pytest.raises(SnapshotError, match=f"odd.snb .*{message}"):
        load(tmp_path / "odd.snb")


def test_a_failed_save_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "model"
    save(trained(), path)
    model = GaussianNB()
    model.learn_one({"v": 1}, frozenset([1]))
    for subject, message in [(model, "cannot store"), ("text", "cannot save")]:
        with pytest.raises(BadInput, match=message):
            save(subject, path)
    assert list(tmp_path.iterdir()) == [path]
    assert isinstance(load(path), Engine)


def test_a_file_is_not_in_place_until_it_is_whole(tmp_path):
    with atomic_write(tmp_path / "out") as file:
        file.write(b"new")
        assert not (tmp_path / "out").exists()
    assert (tmp_path / "out").read_bytes() == b"new"


def test_a_missing_folder_is_reported_under_the_name_given(tmp_path):
    with pytest.raises(FileNotFoundError) as raised:
        save(GaussianNB(), tmp_path / "none" / "model")
    assert raised.value.filename == str(tmp_path / "none" / "model")


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_saving_keeps_a_link_and_a_private_mode(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    save(trained(), tmp_path / "link")
    assert isinstance(load(tmp_path / "real"), Engine)
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o600
