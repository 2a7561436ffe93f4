"""How a record is read, and each limit at and just past its edge."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pytest

from streamnb import BadInput, Engine, GaussianNB, limits
from streamnb.engine import (
    MAX_RECORD_BYTES,
    PREDICTED,
    REJECTED,
    decode_entry,
    decode_record,
    encode_entry,
    encode_prediction,
)
from streamnb.engine.values import seconds_of
from streamnb.flatten import flatten
from streamnb.snapshot import to_bytes
from tests.engine.streams import trained


def nested(depth):
    return {"k": 1} if depth == 1 else {"k": nested(depth - 1)}


def test_roles_never_reach_the_model():
    engine = Engine(
        GaussianNB(), label="m.y", id="m.key", time="at", weight="w", ignore=["raw", "u.name"]
    )
    record = {
        "m": {"y": "a", "key": 1},
        "at": 5,
        "w": "2",
        "raw": [{}],
        "u": {"name": "x", "age": 3},
    }
    untouched = json.dumps(record)
    assert engine.process(record).features == {"u.age": 3}
    assert engine.model.class_counts == {"a": 2}
    assert json.dumps(record) == untouched


def test_flattening():
    record = {
        "a": {"b": {"c": 1}, "gone": None, "blank": ""},
        "a.gone": 2,
        "tokens": ("New York", "x"),
        "list": [1.5, {"k": True}, None],
        "empty": [],
        "blank": "",
        "nan": float("nan"),
        "array": np.array([1, 2]),
        "scalars": {"f": np.float32(0.5), "d": Decimal("1.25"), "day": datetime(2026, 3, 1).date()},
    }
    assert flatten(record, frozenset(), False) == {
        "a.b.c": 1,
        "a.gone": 2,
        "tokens": ["New York", "x"],
        "list.0": 1.5,
        "list.1.k": True,
        "array.0": 1,
        "array.1": 2,
        "scalars.f": 0.5,
        "scalars.d": 1.25,
        "scalars.day": "2026-03-01",
    }


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        ([1, "1", np.int8(1)], "1"),
        ([True, "true", np.True_], "true"),
        ([1.5, "1.5"], "1.5"),
        ([10**30, str(10**30)], str(10**30)),
        (["caf\u00e9", "cafe\u0301"], "caf\u00e9"),
    ],
)
def test_labels_compare_by_their_json_text(spellings, name):
    engine = Engine(GaussianNB())
    for label in spellings:
        engine.process({"v": 1, "label": label})
    assert engine.model.class_counts == {name: len(spellings)}


@pytest.mark.parametrize("label", [None, "", float("nan")])
def test_a_null_or_empty_label_means_unlabelled(label):
    outcome = trained().process({"v": 4, "label": label})
    assert (outcome.prediction, outcome.label, outcome.entry) == ("b", None, None)


def test_a_model_that_was_trained_directly_keeps_its_own_labels():
    model = GaussianNB()
    model.learn_one({0: 1, ("a", "b"): 1}, False)
    model.learn_one({0: 5, ("a", "b"): 1}, True)
    engine = Engine(model)
    entry = engine.assess({"id": 1, 0: 5, ("a", "b"): 10**30, "\ud800": 1}).entry
    assert decode_entry(encode_entry(entry)) == entry
    engine.apply(entry)
    engine.process({"id": 1, "label": "true"})
    assert model.class_counts == {False: 1, True: 2}
    model = model.clone(include_attributes=True)  # Without its engine, "true" is a new class.
    model.learn_one({0: 1}, "true")
    with pytest.raises(BadInput, match="cannot tell apart"):
        Engine(model)


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ([1], "expected an object"),
        (None, "expected an object"),
        ({"v": "abc", "label": "a"}, "'v' is 'abc'"),
        ({"v": float("inf"), "id": 1}, "'v' is inf"),
        ({"v": {1, 2}}, "'v' holds"),
        ({"v": 1, "label": {"x": 1}}, "'label' holds"),
        ({"v": 1, "label": "c"}, "not among the classes"),
        ({"v": 1, "id": "\ud800"}, "not valid Unicode"),
        ({"v": 1, "id": 10**5000}, "more digits"),
        ({"v": 1, "label": "a", "w": -1}, "weight field 'w'"),
        ({"v": 1, "label": "a", "w": 1e31}, "weight is 1e+31"),
        ({"v": 1, "label": "a", "t": "soon"}, "time field 't'"),
        ({"v": 1, "label": "a", "t": "01/02/2026"}, "day or the month"),
        ({"a.b": 1, "a": {"b": 2}}, "two fields flatten"),
    ],
)
def test_an_unusable_record_is_rejected_and_changes_nothing(record, reason):
    engine = trained(time="t", weight="w", classes=["a", "b"])
    before = to_bytes(engine)
    outcome = engine.process(record)
    assert (outcome.status, outcome.prediction, outcome.entry) == (REJECTED, None, None)
    assert reason in outcome.reason
    assert to_bytes(engine) == before


@pytest.mark.parametrize(
    ("limit", "record"),
    [
        (limits.MAX_DEPTH, nested),
        (limits.MAX_FIELDS, lambda n: {f"f{j}": 1 for j in range(n)}),
        (limits.MAX_FIELDS, lambda n: {"f": [1] * n}),
        (limits.MAX_NAME_CHARACTERS, lambda n: {"a": {"k" * (n - 2): 1}}),
        (limits.MAX_ID_CHARACTERS, lambda n: {"v": 1, "id": "x" * n}),
        (limits.MAX_LABEL_CHARACTERS, lambda n: {"v": 1, "label": "x" * n}),
    ],
)
def test_each_limit_holds_at_its_edge(limit, record):
    engine = trained()
    assert engine.process(record(limit)).status == PREDICTED
    outcome = engine.process(record(limit + 1))
    assert outcome.status == REJECTED
    assert str(limit) in outcome.reason.replace(",", "")
    assert len(outcome.reason) < 300


def test_a_record_that_holds_itself_is_rejected():
    record = {}
    record.update(a=record, b=record)
    assert "nested" in trained().process(record).reason


def test_the_size_limit_holds_at_its_edge():
    data = b'{"v": 1}'.ljust(MAX_RECORD_BYTES)
    assert decode_record(data) == {"v": 1}
    with pytest.raises(BadInput, match="larger than the limit"):
        decode_record(data + b" ")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b'{"v": ', "not JSON"),
        (b"", "not JSON"),
        (b'{"v": "\xff"}', "UTF-8"),
        (b'{"v": 1e999}', "out of range"),
        (b'{"v": Infinity}', "not JSON"),
        pytest.param(b"[" * 500_000, "nested", id="deep"),
        pytest.param(b'NaN"' + b'\\"' * 400_000, "not JSON", id="open string"),
        pytest.param(b'{"v": ' + b"9" * 500_000 + b"}", "out of range", id="long number"),
    ],
)
def test_bytes_that_are_no_record_get_a_reason(data, reason):
    with pytest.raises(BadInput, match=reason):
        decode_record(data)


def test_json_as_python_and_windows_write_it():
    data = json.dumps({"v": float("nan"), "s": 'a "NaN" NaN'}).encode("utf-8-sig")
    assert decode_record(data) == {"v": None, "s": 'a "NaN" NaN'}


@pytest.mark.parametrize(
    "value",
    [
        "2026-03-01T13:05:00Z",
        "2026-03-01t13:05:00z",
        " 2026-03-01 13:05 ",
        "2026-03-01T14:05:00.000+01:00",
        "2026-03-01 13:05:00 UTC",
        "2026/3/1 13:05:00",
        "01/Mar/2026:08:05:00 -0500",
        "Sun, 1 Mar 2026 13:05:00 GMT",
        "March 1, 2026 1:05 PM",
        datetime(2026, 3, 1, 13, 5, tzinfo=UTC),
        np.datetime64("2026-03-01T13:05"),
        1772370300,
        "1772370300000",
        1772370300e6,
        1772370300 * 10**9,
    ],
)
def test_spellings_of_one_time(value):
    assert seconds_of(value, "t") == 1772370300


@pytest.mark.parametrize("value", ["2026-13-01", "1 Foo 2026", "1 Mar 2026 1:00 EST", "nan", True])
def test_what_is_no_time_is_refused(value):
    with pytest.raises(BadInput, match="time field"):
        seconds_of(value, "t")


def test_a_published_prediction():
    published = json.loads(encode_prediction(trained().process({"id": 7, "v": 4}), {"line": 3}))
    assert published == {
        "id": 7,
        "prediction": "b",
        "probabilities": pytest.approx({"a": 0.01798621, "b": 0.98201379}),
        "model_version": 4,
        "source": {"line": 3},
    }


def test_an_engine_refuses_overrides_and_shares_its_classes_with_direct_calls():
    class Scaled(GaussianNB):
        def learn_one(self, x, y):
            super().learn_one({"v": x["v"] / 100}, y)

    with pytest.raises(BadInput, match="Scaled overrides learn_one"):
        Engine(Scaled())
    engine = Engine(GaussianNB())
    engine.process({"v": 1, "label": 1})
    engine.model.learn_one({"v": 2}, 1)
    assert engine.model.class_counts == {"1": 2}
