"""An option that would do nothing, or not what it says, is never passed over in silence."""

import pytest

import streamnb

from .support import jsonl, refusal, replay, run, stream, table

LISTS = [("ignore", "{}"), ("field", "{}=text"), ("text-columns", "{}"), ("keep", "{}")]


@pytest.mark.parametrize("write", [jsonl, table])
@pytest.mark.parametrize(("option", "form"), LISTS)
def test_a_misspelt_field_in_a_list_is_named(tmp_path, write, option, form):
    log = write(tmp_path / "log", [record | {"agent": "Ann"} for record in stream(30)])

    def notices(field):
        options = f"--{option}", form.format(field), "--predictions", tmp_path / "out.csv"
        return replay(log, *options, model="auto")["notices"]

    (notice,) = notices("agnet")
    assert "no field 'agnet'" in notice
    assert notice.endswith(f"give --{option} 'agent'")
    assert notices("agent") == []


@pytest.mark.parametrize("write", [jsonl, table])
def test_a_listed_field_may_be_rare_or_an_object(tmp_path, write):
    records = [record | {"user.age": 30} for record in stream(3000)]
    records[2777]["note"] = "late"
    options = "--ignore", "note", "--field", "user=category"
    assert replay(write(tmp_path / "log", records), *options, model="auto")["notices"] == []


def test_a_default_label_says_that_it_needs_ids(tmp_path):
    records = [{"at": f"2024-0{n + 1}-01", "x": n, "label": None if n else "bad"} for n in range(3)]
    summary = replay(table(tmp_path / "log", records), "--time", "at", "--default-label", "ok")
    assert any("2 events have no id" in notice for notice in summary["notices"])


@pytest.mark.parametrize("name", ["out.xlsx", "OUT.XLS", "out.csv.zst", "out.arrow"])
def test_predictions_are_not_written_under_another_formats_name(tmp_path, name):
    log = jsonl(tmp_path / "log", stream(5))
    assert "would not be in that format" in refusal(log, "--predictions", tmp_path / name)
    assert not (tmp_path / name).exists()


def test_a_field_that_the_model_goes_without_is_put_down_to_its_cause(tmp_path):
    log, saved = table(tmp_path / "log", stream(30)), tmp_path / "model"
    replay(log, "--save", saved)
    assert replay(log, "--load", saved, "--ignore", "y")["notices"] == []
    assert "was read as the id" in replay(log, "--load", saved, "--id", "y")["notices"][0]
    table(log, [record | {"y": None} for record in stream(30)])
    assert "no row has a value in 'y'" in replay(log, "--load", saved)["notices"][0]


def test_predict_gives_a_model_its_field_called_id(tmp_path):
    model = streamnb.CategoricalNB()
    model.learn_many([{"id": "u", "k": 1}, {"id": "v", "k": 1}], ["a", "b"])
    streamnb.save(model, tmp_path / "model")
    rows = run("predict", tmp_path / "model", input="id,k\nv,1\nu,1\n").stdout.splitlines()
    assert [row.split(",")[0] for row in rows] == ["prediction", "b", "a"]


@pytest.mark.parametrize("model", ["auto", "categorical"])
def test_a_region_called_na_needs_no_other_row_to_be_one(tmp_path, model):
    regions = [("NA", "a"), ("US", "b"), ("DE", "c"), ("US", "b")] * 50
    log = table(tmp_path / "log", [{"region": r, "k": 1, "label": c} for r, c in regions])
    replay(log, "--save", tmp_path / "model", model=model)
    alone = run("predict", tmp_path / "model", input="region,k\nNA,1\n")
    assert alone.stdout.splitlines()[1].startswith("a,0.9")
    unknown = run("predict", tmp_path / "model", input="region,k\nN/A,1\n")
    assert "read as missing: 1 'N/A'" in unknown.stderr
