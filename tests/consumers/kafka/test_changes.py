"""`configure`, and the upgrade to a new learning rule, on a live app."""

import json
from unittest import mock

import pytest

from streamnb import load
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.state import journal
from streamnb.consumers.kafka.state.restore import restore
from streamnb.consumers.kafka.transactions import commit_state
from streamnb.engine import RULE
from tests.consumers.kafka import judge
from tests.consumers.kafka.older import older_worker
from tests.consumers.kafka.rig import APP, Rig, choices, run


@pytest.mark.parametrize("workers", [1, 2])
def test_a_setting_changes_in_place_with_nothing_lost_and_no_worker_stopped(workers, caplog):
    rig = Rig(2, blueprint=choices(label_wait=3600.0), snapshot_seconds=1)
    for _ in range(workers):
        rig.start()
    rig.feed(10)
    rig.run()
    rig.feed(10)
    assert "--label-wait was 3600.0, and is 86400.0" in run(rig, "configure", "--label-wait", "1d")
    rig.run()
    rig.stop(rig.workers[0])
    rig.start()  # as a deployment does that still has the old option
    rig.feed(10)
    rig.run()
    assert rig.verdict().settings.label_wait == 86400
    assert {each.status.engine.settings.label_wait for each in rig.workers} == {86400}
    assert "the stored value holds" in caplog.text
    with pytest.raises(Stopped, match=r"--label-wait is 86400.*streamnb configure"):
        rig.start(blueprint=choices(label_wait=5.0)).step()


def test_a_workers_own_threshold_outlasts_a_change_and_stays_out_of_the_state():
    rig = Rig(2)
    own, plain = rig.start(blueprint=choices(thresholds={"b": 0.1})), rig.start()
    rig.run()
    run(rig, "configure", "--threshold", "b=0.9", "--ignore", "y")
    rig.run()
    assert [w.status.engine.settings.thresholds["b"] for w in (own, plain)] == [0.1, 0.9]
    rig.stop(own)
    assert restore(rig.client, APP).engine.settings.thresholds == {"b": 0.9}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--half-life", "9"], "a model's own settings cannot change"),
        (["--label-wait", "0"], "more than 0 seconds"),
        (["--label", "lable"], "--label names, but they have 'label'"),
        (["--default-label", "A"], "the model's class is 'a'"),
    ],
)
def test_a_change_that_cannot_be_right_changes_nothing(arguments, named):
    rig = Rig()
    rig.feed(5)
    rig.serve()
    assert named in run(rig, "configure", *arguments, status=1)
    assert "--label 'label'" in run(rig, "configure")
    assert restore(rig.client, APP).engine.version == 5


def test_an_id_that_the_few_events_lack_is_refused():
    rig = Rig()
    rig.feed(30)
    rig.serve()
    assert "has the field 'idd'" in run(rig, "configure", "--id", "idd", status=1)


def test_a_restart_names_a_class_that_the_model_has_never_had(caplog):
    rig = Rig()
    rig.feed(10)
    rig.serve()
    rig.start(blueprint=choices(thresholds={"chargeback": 0.1})).step()
    assert "no class 'chargeback' yet, only ['a', 'b']" in caplog.text


def test_of_two_changes_that_clash_the_second_is_passed_over():
    rig = Rig()
    rig.serve()
    for change in ({"time": "x"}, {"weight": "x"}):
        commit_state(rig.client, APP, journal.Configure(change), "racing")
    settings = rig.serve().status.engine.settings
    assert (settings.time, settings.weight) == ("x", None)


def test_a_default_label_with_no_source_of_labels_is_never_learned():
    rig = Rig()
    serving = rig.start()
    rig.run()
    run(rig, "configure", "--default-label", "a")
    rig.run()
    assert serving.status.engine.stats()["defaults_held"]


def older_app():
    """With two snapshots, and more in the journal, all under a rule that learns otherwise."""
    rig = Rig(2, keep_journal=True)
    for _ in range(2):
        old = older_worker(rig)
        rig.feed(10)
        rig.run()
        rig.stop(old)
    old = older_worker(rig)
    rig.feed(10)
    rig.run()
    return rig, old


def run_until_stopped(rig, old):
    with pytest.raises(Stopped, match=f"moved on to learning rule {RULE}.*upgrade streamnb"):
        rig.run()
    rig.workers.remove(old)
    old.close()


def test_new_workers_agree_whichever_snapshot_they_restored_and_the_old_one_stops():
    rig, old = older_app()
    first = rig.start()
    first.step()
    rig.damage_newest_snapshot()
    second = rig.start()
    second.step()
    assert first.status.engine.digest() != second.status.engine.digest()
    rig.feed(10)
    run_until_stopped(rig, old)
    rig.feed(10)
    rig.run()
    judge.assert_each_once(rig.messages("out"), rig.answerable)
    engines = [restore(rig.client, APP, oldest=oldest).engine for oldest in (True, False)]
    engines += [first.status.engine, second.status.engine]
    assert {(each.digest(), each.stats()["examples"]) for each in engines} == {
        (engines[0].digest(), 50)
    }
    rig.stop(first)
    with pytest.raises(Stopped, match="upgrade streamnb"):
        older_worker(rig).step()


def test_a_new_worker_with_a_wrong_option_leaves_the_old_ones_serving():
    rig, old = older_app()
    with pytest.raises(Stopped, match="--label is"):
        rig.start(blueprint=choices(label="other")).step()
    rig.workers.pop()
    assert "upgrade its workers first" in run(rig, "configure", "--label-wait", "1h", status=1)
    rig.feed(5)
    rig.run()
    assert old.status.records["predicted"] == 15


def test_a_new_worker_that_finds_a_misspelled_field_does_not_seal_the_journal():
    rig, old = older_app()
    rig.start(keep=("X",))
    with pytest.raises(Stopped, match="--keep names, but they have 'x'"):
        rig.run()
    rig.workers.pop().close()
    rig.feed(5)
    rig.run()
    assert old.status.records["predicted"] == 15


def test_an_upgrade_that_was_cut_off_is_finished_with_what_came_after_the_seal(tmp_path):
    rig, old = older_app()
    commit_state(rig.client, APP, journal.Seal(RULE), "killed")
    with (
        mock.patch.object(old.journal, "poll", return_value={}),
        mock.patch.object(old.journal, "position", return_value=0),
    ):
        rig.feed(5)
        rig.run(1)
    run_until_stopped(rig, old)
    run(rig, "export", tmp_path / "sealed")
    assert load(tmp_path / "sealed").stats()["examples"] == 35
    assert rig.serve().status.engine.stats()["examples"] == 35


def test_audit_says_that_a_prediction_is_from_before_the_upgrade():
    rig, old = older_app()
    rig.feed(1)
    rig.run()
    rig.start()
    run_until_stopped(rig, old)
    rig.feed(2)
    rig.run()
    published = sorted(rig.predictions(), key=lambda each: each["model_version"])
    before, after = json.dumps(published[30]), json.dumps(published[31])
    assert "cannot confirm or refute" in run(rig, "audit", before, status=1)
    assert "only comes close" in run(rig, "audit", "--model-version", 30)
    facts = json.loads(run(rig, "audit", after, "--json"))
    assert (facts["reproduced"], facts["rule"]) == (True, RULE)
