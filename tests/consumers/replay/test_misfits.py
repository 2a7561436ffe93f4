"""Files that differ from those that a model was trained on."""

import pytest

from .support import jsonl, read, replay, run, stream, table


def payments(count):
    return [
        {"at": 1_700_000_000 + 60 * n, "yen": int(100 * each["x"]), **each}
        for n, each in enumerate(stream(count))
    ]


@pytest.fixture
def saved(tmp_path):
    log = table(tmp_path / "log.csv", payments(300))
    replay(log, "--time", "at", "--save", tmp_path / "model.snb", model="auto")
    return tmp_path / "model.snb"


def warnings_of(saved, log):
    """From both commands that score with a saved model."""
    runs = run("predict", saved, log), run("replay", log, "--load", saved)
    assert [each.exit_code for each in runs] == [0, 0]
    return [each.stderr for each in runs]


@pytest.mark.parametrize(
    ("title", "known", "odd"), [("", [], 0), ("", ["yen"], 5), ("All;of;them\n\n", ["yen"], 0)]
)
def test_a_decimal_comma_is_no_separator_in_a_file_without_labels(tmp_path, title, known, odd):
    lines = [f"{n};13,{n}5;web" + ";x" * (n >= 20 - odd) for n in range(20)]
    (tmp_path / "a.csv").write_text(title + "ref;yen;mode\n" + "\n".join(lines))
    records = read(tmp_path / "a.csv", needs_label=False, known_fields=known)
    assert records[:2] == [{"ref": n, "yen": float(f"13.{n}5"), "mode": "web"} for n in range(2)]


@pytest.mark.parametrize("write", [table, jsonl])
@pytest.mark.parametrize("field", ["yen", "x"])
def test_text_in_a_field_of_numbers_is_named(tmp_path, saved, field, write):
    records = [each | {field: f"{each[field]} JPY"} for each in payments(50)]
    for said in warnings_of(saved, write(tmp_path / "new", records)):
        assert f"learned the field '{field}' as numbers, but here it holds text" in said
    for said in warnings_of(saved, write(tmp_path / "new", records[:1] + payments(50)[1:])):
        assert "but here it holds text" not in said


def test_a_missing_time_field_is_named(tmp_path, saved):
    for said in warnings_of(saved, table(tmp_path / "new.csv", payments(50))):
        assert "has no field" not in said
    records = [{name: each[name] for name in each if name != "at"} for each in payments(50)]
    for said in warnings_of(saved, table(tmp_path / "new.csv", records)):
        assert "has no field 'at'" in said


@pytest.mark.parametrize("step", [1, -1])
def test_a_log_with_the_newest_first_is_told_so(tmp_path, step):
    events = [{"id": n, "at": each["at"], "x": each["x"]} for n, each in enumerate(payments(600))]
    labels = [{"id": e["id"], "at": e["at"] + 600, "label": "bad"} for e in events[::9]]
    files = table(tmp_path / "a.csv", events[::step]), "--labels", table(tmp_path / "b.csv", labels)
    options = "--time", "at", "--default-label", "fine", "--label-wait", "1h"
    said = " ".join(replay(*files, *options)["notices"])
    assert ("times run backwards" in said) == (step < 0)
    assert "spelled alike" not in said
    assert "longer log" not in said
