"""`pytest -m chaos`: an upgrade, a change of settings and broken labels, on a real broker."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from streamnb.consumers.kafka.clients import CLIENTS
from streamnb.engine import RULE
from tests.consumers.kafka import judge, live
from tests.consumers.kafka.live import Feed, LiveApp
from tests.consumers.kafka.support import new_topic, read_all

pytestmark = [pytest.mark.chaos, pytest.mark.broker, pytest.mark.timeout(600)]

RELEASED = "3493347"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The command of the last release: STREAMNB_RELEASED, or else its source, interpreted."""
    if command := os.environ.get("STREAMNB_RELEASED"):
        return [command]
    folder = tmp_path_factory.mktemp("released")
    archive = ["git", "archive", "-o", folder / "source.tar", RELEASED, "streamnb", "consumers"]
    if subprocess.run(archive, cwd=Path(__file__).parents[3]).returncode:
        pytest.skip(f"this checkout lacks commit {RELEASED}: set STREAMNB_RELEASED")
    subprocess.run(["tar", "-xf", "source.tar"], cwd=folder, check=True)
    shutil.move(folder / "consumers", folder / "streamnb")
    start = f"import sys; sys.path.insert(0, {str(folder)!r}); import streamnb.consumers.cli as c"
    return [sys.executable, "-c", f"{start}; c.main()"]


@pytest.mark.parametrize(("client", "olds"), list(zip(CLIENTS, [2, 1], strict=True)))
def test_the_released_workers_are_upgraded_under_load(client, olds, released, broker, tmp_path):
    with LiveApp(broker.address, client, tmp_path, 4, 2) as app:
        options = ["--model", "auto", "--snapshot-every", "2s", "--keep-journal"]

        def serve_released():
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(app, "program", released)
                return app.serve(*options)

        def flow():
            app.await_predictions(len(app.predictions) + 1500)

        old = [serve_released() for _ in range(olds)]
        app.watch_journal()
        app.await_all_serving(old)
        feed = Feed(app, 0.002)
        flow()
        flow()
        new = [app.serve(*options) for _ in range(2)]
        for worker in [*old, None]:
            worker = worker or serve_released()  # as when an old pod is restarted
            assert worker.wait(120) == 1
            assert worker.log.read_text().rstrip().endswith("upgrade streamnb")
        flow()
        app.command("configure", "--label-wait", "30d")
        new.append(app.serve(*options))
        flow()
        feed.end()
        app.await_predictions(feed.sent)
        app.await_versions(2 * feed.sent + 2)
        app.await_all_serving(new)

        published = [json.loads(message.value) for _, message in app.predictions]
        last_old = max((p for p in published if "app" not in p), key=lambda p: p["model_version"])
        first_new = min((p for p in published if "app" in p), key=lambda p: p["model_version"])
        for prediction, rule in ((last_old, 1), (first_new, RULE)):
            audit = [*live.STREAMNB, "audit", *app.named, "--json", json.dumps(prediction)]
            facts = json.loads(subprocess.run(audit, capture_output=True).stdout)
            assert facts["rule"] == rule
        assert facts["reproduced"]
        times = [at for at, _ in app.predictions]
        print(
            f"{feed.sent} events; longest pause {max(map(float.__sub__, times[1:], times)):.1f} s"
        )
        app.assert_all_agree(new, labels=feed.sent)


@pytest.mark.parametrize("client", CLIENTS)
def test_scoring_outlasts_a_deleted_topic_of_labels_and_a_mixed_group(client, broker, tmp_path):
    with LiveApp(broker.address, client, tmp_path, 2, 1) as app:
        trace = [("traceparent", b"00-1-2-01")]

        def score(number):
            event = json.dumps(judge.event(number, id=number)).encode()
            app.producer.send(app.input, None, event, trace)
            app.producer.flush()
            app.await_predictions(number + 1)

        first = app.serve("--start", "latest")
        app.await_log(first, "serving")
        score(0)
        labels, app.labels = app.labels, None
        stranger = app.serve("--no-learn")
        app.labels = labels
        app.admin().delete_topics([labels])[labels].result(60)
        app.await_log(first, f"there is no topic {labels}")
        score(1)
        assert stranger.wait(90) == 1
        assert "give --no-learn to all or to none" in stranger.log.read_text()
        app.terminate(first)
        second = app.serve()
        score(2)
        new_topic(app.client, name=labels)
        app.feed([{"id": number, "label": "a"} for number in range(3)], labels)
        app.await_versions(6)
        app.await_log(second, "labels reach their events again")
        assert app.export().stats()["examples"] == 3
        assert [list(m.headers) for m in read_all(app.client, app.output)] == [trace] * 3
