"""A date, a dotted name, a label and an id each have one meaning."""

from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb import BadInput, CategoricalNB, Engine, GaussianNB
from streamnb.engine.records import ABSENT, find
from streamnb.engine.values import identity_of, seconds_of
from streamnb.flatten import flatten


@pytest.mark.parametrize(
    "text",
    [
        "31-Jan-24",
        "31-JAN-2024",
        "31 January 2024",
        "31st Jan 2024",
        "Jan 31, 24",
        "Wednesday, January 31, 2024",
        "Wed Jan 31 00:00:00 UTC 2024",
        "2024-Jan-31",
        "31.01.2024",
        "31.1.24 0:00",
        "Jan 31, 2024 12:00\u202fAM",
    ],
)
def test_spellings_of_one_day(text):
    assert seconds_of(text, "t") == datetime(2024, 1, 31, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("text", ["01/02/2024", "31/01/2024", "1-31-24 08:30"])
def test_one_record_cannot_say_whether_the_day_is_first(text):
    with pytest.raises(BadInput, match="the day or the month may be first"):
        seconds_of(text, "t")


@pytest.mark.parametrize("text", ["31 Marbles 2024", "30-Feb-24", "1.2.3"])
def test_what_only_looks_like_a_date_is_refused(text):
    with pytest.raises(BadInput, match="give a date"):
        seconds_of(text, "t")


@pytest.mark.parametrize(
    ("value", "seen"),
    [
        ("2024-01-31 08:30:00", "2024-01-31T08:30:00"),
        ("2024-01-31T08:30:00.000", "2024-01-31T08:30:00"),
        ("2024-01-31 08:30:00.5+0100", "2024-01-31T08:30:00.500000+01:00"),
        (datetime(2024, 1, 31), "2024-01-31"),
        ("2024-01-31T08:30:00.000Z", "2024-01-31T08:30:00.000Z"),
        ("2024-01-31 08:30 disk full", "2024-01-31 08:30 disk full"),
    ],
)
def test_a_time_among_the_fields_has_one_spelling(value, seen):
    assert Engine(CategoricalNB()).process({"at": value}).features == {"at": seen}


keys = st.sampled_from(["a", "b", "0", "a.b", 1])
trees = st.recursive(
    st.sampled_from([None, 1, 2.5, "x", True]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@given(trees)
def test_a_dotted_name_finds_what_flattening_puts_there(tree):
    try:
        flat = flatten({"r": tree}, frozenset(), False)
    except BadInput:
        return
    for name in [*flat, "r.0", "r.a.0", "r.1.b", "r.00"]:
        found = find({"r": tree}, name)
        if isinstance(found, (list, dict)):
            continue
        assert (None if found is ABSENT else found) == flat.get(name)


def test_nan_among_tags_is_a_gap_as_null_is():
    assert flatten({"tags": ["a", float("nan"), None]}, frozenset(), False) == {"tags": ["a"]}


def test_a_label_finds_its_event_by_a_position_in_a_list():
    engine = Engine(GaussianNB(), id="items.0.id")
    engine.process({"items": [{"id": 7}], "v": 1})
    assert engine.process({"items": [{"id": 7}], "label": "a"}, is_label=True).status == "label"
    assert engine.model.class_counts == {"a": 1}


@pytest.mark.parametrize("value", [7, "7", 7.0, "7.0", np.float32(7), Decimal("7.00"), b"7.0"])
def test_a_whole_float_is_its_integer(value):
    engine = Engine(GaussianNB())
    engine.process({"v": 0, "label": 7})
    engine.process({"id": 7, "v": 1})
    engine.process({"id": value, "label": value})
    assert engine.model.class_counts == {"7": 2}


@pytest.mark.parametrize("text", ["07.0", "7.00", "1.10", "v7.0", "1.7.0", "7e0"])
def test_a_code_keeps_its_spelling(text):
    assert identity_of(text, "id", 100) == text


def test_zero_has_no_sign_and_a_large_float_no_exponent():
    assert [identity_of(v, "id", 100) for v in (-0.0, "-0.0", 1e16)] == ["0", "0", str(10**16)]
