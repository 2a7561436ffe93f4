import csv
import gzip
import json
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time

import pytest

from streamnb import Engine, load
from streamnb.models import GaussianNB
from tests.consumers.replay.support import (
    COMMAND,
    in_new_process,
    jsonl,
    lines_of,
    refusal,
    replay,
    run,
    stream,
    table,
)


@pytest.fixture
def log(tmp_path):
    return jsonl(tmp_path / "log.jsonl", stream(300))


def with_late_labels(records, lag=7):
    events = [{"id": n, "t": n, "x": r["x"], "y": r["y"]} for n, r in enumerate(records)]
    labels = [{"id": n, "t": n + lag, "label": r["label"]} for n, r in enumerate(records)]
    return sorted(events + labels, key=lambda record: record["t"])


def test_it_predicts_and_learns_what_the_engine_does(log, tmp_path):
    summary = replay(log, "--predictions", tmp_path / "out.jsonl")
    engine = Engine(GaussianNB())
    outcomes = [engine.process(record) for record in lines_of(log)]
    published = lines_of(tmp_path / "out.jsonl")
    assert [p["probabilities"] for p in published] == [o.probabilities for o in outcomes]
    assert published[41]["source"] == {"file": str(log), "line": 42}
    assert (summary["records"], summary["labelled"], summary["rejected"]) == (300, 300, 0)
    assert summary["digest"] == engine.digest()
    assert summary["accuracy"] == pytest.approx(engine.stats()["accuracy"])
    assert summary["log_loss"] == pytest.approx(engine.stats()["log_loss"])


@pytest.mark.parametrize("cut", [1, 2, 9, 57, 119, 120])
def test_a_replay_cut_anywhere_resumes_to_the_same_digest(tmp_path, cut):
    records = with_late_labels(stream(60))
    whole = replay(jsonl(tmp_path / "all", records), "--time", "t")
    replay(jsonl(tmp_path / "a", records[:cut]), "--time", "t", "--save", tmp_path / "state")
    resumed = replay(jsonl(tmp_path / "b", records[cut:]), "--load", tmp_path / "state")
    assert resumed["digest"] == whole["digest"]


def test_it_resumes_in_a_new_process_and_may_save_over_what_it_loaded(tmp_path):
    records, state = with_late_labels(stream(200)), tmp_path / "state"
    in_new_process(jsonl(tmp_path / "a", records[:151]), "--time", "t", "--save", state)
    with jsonl(tmp_path / "b", records[151:]).open() as rest:
        in_new_process("-", "--load", state, "--save", state, stdin=rest)
    whole = run("replay", jsonl(tmp_path / "all", records), "--time", "t", "--json")
    assert load(state).digest() == json.loads(whole.stdout)["digest"]


def test_bad_records_are_reported_and_change_nothing(log, tmp_path):
    lines = log.read_bytes().splitlines(keepends=True)
    lines[0:0] = [b"[1]\n"]
    lines[5:5] = [b'{"x": \n', b"\n", b'{"x": "\xff"}\n', b'{"x": 1e999, "label": "c0"}\n']
    lines[50:50] = [b'{"x": "abc", "label": "c0"}\n', b'{"x": "' + b"a" * 3_000_000 + b'"}\n']
    dirty = tmp_path / "dirty.jsonl"
    dirty.write_bytes(b"".join(lines))
    result = run("replay", dirty, "--model", "gaussian", "--json", "--rejects", tmp_path / "bad")
    summary = json.loads(result.stdout)
    assert (summary["records"], summary["rejected"]) == (306, 6)
    assert summary["digest"] == replay(log)["digest"]
    assert [reject["line"] for reject in lines_of(tmp_path / "bad")] == [1, 6, 8, 9, 51, 52]
    assert f"{dirty}, line 51: field 'x' is 'abc'" in result.stderr
    assert "line 52: the record is larger than the limit" in result.stderr


def test_mostly_bad_records_stop_it_with_their_cause_and_no_output(tmp_path):
    records = [r | {"city": f"town {n}"} if n % 4 else r for n, r in enumerate(stream(100))]
    log = jsonl(tmp_path / "log", records)
    message = refusal(log, "--save", tmp_path / "state", "--predictions", tmp_path / "out")
    assert "75 of 100 records" in message
    assert "line 2: field 'city'" in message
    assert os.listdir(tmp_path) == ["log"]
    assert replay(log, "--max-rejected", 1)["labelled"] == 25


@pytest.mark.parametrize("write", [jsonl, table])
@pytest.mark.parametrize("model", ["gaussian", "categorical"])
def test_a_wrong_label_lists_the_fields(tmp_path, write, model):
    message = refusal(write(tmp_path / "log", stream(50)), "--label", "lable", model=model)
    assert "no field 'lable', only 'x', 'y', 'label': give --label 'label'" in message


def test_a_fault_of_a_whole_input_gets_one_line(log, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "cut.gz").write_bytes(gzip.compress(log.read_bytes())[:-200])
    assert "absent does not exist" in refusal(log, tmp_path / "absent")
    assert "is a folder" in refusal(tmp_path)
    assert "holds no records" in refusal(tmp_path / "empty")
    assert "cut short" in refusal(tmp_path / "cut.gz")
    assert "snapshot" in refusal(log, "--load", log)
    assert "folder does not exist" in refusal(log, "--save", tmp_path / "no" / "state")
    assert "no field 'when'" in refusal(log, "--time", "when", "--delay", "1h")


def test_a_loaded_model_may_only_predict(log, tmp_path):
    digest = replay(log, "--save", tmp_path / "state")["digest"]
    new = table(tmp_path / "new.csv", [{"X": -2, "Y": -2}, {"X": 4, "Y": 4}])
    summary = replay(new, "--load", tmp_path / "state", "--predictions", tmp_path / "out")
    assert (summary["digest"], summary["accuracy"]) == (digest, None)
    assert [p["prediction"] for p in lines_of(tmp_path / "out")] == ["c0", "c1"]
    other = replay("--load", tmp_path / "state", "--threshold", "c9=0.2", input="u,v\n1,2\n")
    assert "'c9' has a --threshold" in other["notices"][1]
    assert "none of the model's fields" in other["notices"][0]
    new.write_text("0.5,1\n2,3\n")
    assert "--columns" in refusal(new, "--load", tmp_path / "state")


@pytest.mark.parametrize("option", ["--save", "--predictions", "--report", "--rejects"])
def test_an_output_never_overwrites_an_input(log, tmp_path, option):
    before = log.read_bytes()
    (tmp_path / "link").symlink_to(log)
    assert "would overwrite an input" in refusal(log, option, tmp_path / "link")
    assert log.read_bytes() == before


def test_outputs_overwrite_neither_each_other_nor_the_loaded_snapshot(log, tmp_path):
    out = tmp_path / "out"
    assert "the output of --save" in refusal(log, "--save", out, "--predictions", out)
    replay(log, "--save", out)
    assert "would overwrite an input" in refusal(log, "--load", out, "--predictions", out)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_half_written_file(log, tmp_path, number):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "state").write_text("the old one")
    command = [*COMMAND, "replay", "-", "--save", "state", "--predictions", "p", "--report", "r"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=folder, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL), **pipes
    ) as process:
        process.stdin.write(log.read_bytes())
        process.stdin.flush()
        while not any(file.stat().st_size > 1000 for file in folder.iterdir()):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert process.wait() == 130
        assert b"Traceback" not in process.stderr.read()
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"state": "the old one"}


def test_record_text_stays_text_in_the_terminal_and_in_csv(tmp_path):
    names = {"c0": "=1+1", "c1": "\x1b[2Jred", "c2": "-1"}
    records = [r | {"id": f"@{n}", "label": names[r["label"]]} for n, r in enumerate(stream(99, 3))]
    log, out = jsonl(tmp_path / "log", records), tmp_path / "out.csv"
    result = run("replay", log, "--predictions", out, "--positive", names["c1"])
    assert "\\x1b[2Jred" in result.stdout
    assert "\x1b" not in result.output
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert rows[5]["id"] == "'@5"
    assert {row["label"] for row in rows} == {"'=1+1", "\x1b[2Jred", "-1"}


def test_predictions_on_standard_output_have_it_to_themselves(log):
    result = run("replay", log, "--predictions", "-")
    assert len([json.loads(line) for line in result.stdout.splitlines()]) == 300
    assert "accuracy" in result.stderr


def test_a_terminal_gets_a_running_score_and_a_pipe_gets_none(log):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": theirs}
    shown, deadline = b"", time.monotonic() + 30
    with subprocess.Popen([*COMMAND, "replay", "-"], **pipes) as process:
        while b"records, accuracy 0." not in shown:
            assert time.monotonic() < deadline, shown
            process.stdin.write(log.read_bytes())
            process.stdin.flush()
            time.sleep(0.05)
            shown += os.read(ours, 4096) if select.select([ours], [], [], 0)[0] else b""
        printed = process.communicate()[0].decode()
    os.close(ours)
    os.close(theirs)
    assert "\x1b" not in printed
    for words in ("accuracy", "log loss", "records a second", "majority class", "--threshold c1="):
        assert words in printed
    assert "\r" not in run("replay", log).output


def test_the_demo_learns():
    result = run("demo")
    shares = [int(share) for share in re.findall(r"\d+-\d+ +(\d+)%", result.stdout)]
    assert result.exit_code == 0
    assert shares[0] < 60 < 70 < shares[-1]
    assert "2,310 records: 2,310 labelled, 0 rejected" in result.stdout
