"""Times such as 20240131, which may be dates or counts of seconds."""

import pytest

from .support import jsonl, replay, stream, table


def by_day(spelling):
    days = [f"2024-{1 + n // 28:02}-{1 + n % 28:02}" for n in range(60)]
    return [
        record | {"id": n, "day": spelling(day)}
        for n, (record, day) in enumerate(zip(stream(60), days, strict=True))
    ]


@pytest.mark.parametrize("write", [jsonl, table])
@pytest.mark.parametrize("clock", ["", "0000", "000000"])
def test_a_date_without_dashes_is_a_date(tmp_path, write, clock):
    options = "--time", "day", "--delay", "3d"
    clean = replay(write(tmp_path / "a", by_day(str)), *options)
    compact = by_day(lambda day: day.replace("-", "") + clock)
    assert replay(write(tmp_path / "b", compact), *options)["digest"] == clean["digest"]
    assert clean["scored"] > 40


@pytest.mark.parametrize("clock", ["", "0000"])
def test_such_a_date_as_a_number_is_named(tmp_path, clock):
    log = jsonl(tmp_path / "log", by_day(lambda day: int(day.replace("-", "") + clock)))
    assert any("look like dates" in notice for notice in replay(log, "--time", "day")["notices"])


def test_a_number_of_fourteen_digits_is_a_date(tmp_path):
    def digest(spelling):
        return replay(jsonl(tmp_path / "log", by_day(spelling)), "--time", "day")["digest"]

    assert digest(lambda day: int(day.replace("-", "") + "083000")) == digest("{} 08:30".format)


def test_one_impossible_date_leaves_the_others_dates(tmp_path):
    records = by_day(lambda day: day.replace("-", "").replace("20240215", "20240251"))
    assert replay(table(tmp_path / "log", records), "--time", "day", "--delay", "3d")["scored"] > 40


def test_a_count_of_seconds_stays_one_as_it_passes_such_dates(tmp_path):
    records = [record | {"id": n, "t": 20_240_090 + n} for n, record in enumerate(stream(60))]
    digests = {
        replay(write(tmp_path / "log", records), "--time", "t")["digest"]
        for write in (jsonl, table)
    }
    assert len(digests) == 1
