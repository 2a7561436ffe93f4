"""`streamnb serve` processes on the real broker, with each client.

These scenarios mostly wait for Kafka's timeouts, so all that are selected run at once, each on a
thread, and a test only collects its scenario's outcome.
"""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.clients import CLIENTS
from tests.broker import free_port
from tests.consumers.kafka import judge
from tests.consumers.kafka.live import STREAMNB, LiveApp, kills, labelled
from tests.consumers.kafka.support import eventually, read_all

pytestmark = pytest.mark.broker


def five_kills(app):
    kills(app, [])


def five_kills_of_a_named_worker(app):
    kills(app, ["--instance", "pod-0"])


def a_second_worker_and_a_pause(app):
    first = app.serve()
    app.feed(labelled(0, 100))
    app.await_predictions(100)
    app.watch_journal()
    second = app.serve()
    for worker in (first, second):
        app.await_log(worker, "serving 2 of 4")
    for number in range(100, 200):
        app.send([judge.event(number, id=number)])
        app.send([{"id": number, "label": judge.label_of(number)}], app.labels)
        if number == 150:
            app.producer.flush()
            first.send_signal(signal.SIGSTOP)
    app.producer.flush()
    app.await_log(second, "serving 4 of 4")
    app.await_predictions(200)
    first.send_signal(signal.SIGCONT)
    app.await_log(first, "serving 2 of 4", times=2)
    app.feed(labelled(200, 300))
    app.await_versions(400)
    app.assert_all_agree([first, second], labels=300)


def a_life_with_bad_records_and_a_rollback(app):
    worker = app.serve("--snapshot-every", "0.2s")
    app.feed([*labelled(0, 50), b"{", b"\xff" * 999_000, None])
    app.await_predictions(50)
    app.export("good")
    app.feed([judge.event(number, label="wrong") for number in range(50)])
    app.await_predictions(100)
    app.command("rollback", app.folder / f"{app.app.name}.good")
    app.await_log(worker, "rolled back")
    app.feed(labelled(50, 60))
    app.await_predictions(110)
    eventually(lambda: app.client.offsets([app.app.journal], port.START)[app.app.journal])
    app.terminate(worker)
    app.assert_each_answered_once(tombstones=[(app.input, 0, 52)])
    assert app.export().stats()["examples"] == 60
    cut = read_all(app.client, app.app.dead_letters)[1]
    assert dict(cut.headers)["streamnb.cut"].endswith(b"999000")

    # Kafka forgets the group, and a partition is added.
    app.admin().delete_consumer_groups([app.app.name])[app.app.name].result(60)
    worker = app.serve()
    app.await_log(worker, "serving 1 of 1")
    app.add_partitions(2)
    app.producer.send(app.input, None, b'{"x": 1, "label": "a"}', partition=1)
    app.producer.flush()
    app.await_predictions(111)
    app.terminate(worker)
    app.assert_each_answered_once(tombstones=[(app.input, 0, 52)])

    app.feed(labelled(0, 1))
    for partition, end in app.client.offsets([(app.input, 0), (app.input, 1)], port.END).items():
        app.client.delete_before(partition, end)
    worker = app.serve()
    assert worker.wait(120) == 1
    assert worker.log.read_text().splitlines()[-1].startswith("Error: 1 offsets of")


def a_name_that_is_taken(app):
    older = app.serve("--instance", "pod-0")
    app.feed(labelled(0, 10))
    app.await_predictions(10)
    app.watch_journal()
    newer = app.serve("--instance", "pod-0")
    assert older.wait(120) == 1
    assert "a newer worker has taken the name" in older.log.read_text()
    app.feed(labelled(10, 20))
    app.await_versions(20)
    app.assert_all_agree([newer], labels=20)


def an_unreachable_broker(app):
    absent = [*app.named, "--bootstrap-servers", f"127.0.0.1:{free_port()}"]
    serve = ["serve", *absent, "--input", "in", "--output", "out", "--connect-timeout", "1s"]
    serve += ["--metrics-address", "off"]
    for arguments in (serve, ["export", *absent, str(app.folder / "none")]):
        done = subprocess.run([*STREAMNB, *arguments], capture_output=True, text=True, timeout=120)
        assert done.returncode == 1
        (line,) = [line for line in done.stderr.splitlines() if not line.startswith("Warning")]
        assert "check --bootstrap-servers" in line


def the_demo(app):
    command = [sys.executable, "-m", "examples.kafka_demo", "--rate", "300"]
    environment = os.environ | {"STREAMNB_TEST_BROKER": app.named[1]}
    root = Path(__file__).parents[3]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=root)
    assert done.stdout.endswith("1,250 pages, one kill -9, and 1,250 predictions.\n"), done.stderr


# Each scenario, with its partitions of input and of labels.
SCENARIOS = {
    five_kills: (1, 0),
    five_kills_of_a_named_worker: (1, 0),
    a_second_worker_and_a_pause: (2, 2),
    a_life_with_bad_records_and_a_rollback: (1, 0),
    a_name_that_is_taken: (1, 0),
    an_unreachable_broker: (1, 0),
    the_demo: (1, 0),
}


def play(scenario, client, address, folder):
    with LiveApp(address, client, folder, *SCENARIOS[scenario]) as app:
        scenario(app)


@pytest.fixture(scope="module")
def outcomes(request, broker, tmp_path_factory):
    chosen = [
        (item.callspec.params["scenario"], item.callspec.params["client"])
        for item in request.session.items
        if getattr(item, "function", None) is test_scenario
    ]
    folder = tmp_path_factory.mktemp("live")
    with ThreadPoolExecutor(4) as pool:
        yield {pair: pool.submit(play, *pair, broker.address, folder) for pair in chosen}


@pytest.mark.parametrize(
    ("scenario", "client"),
    [(s, client) for s in SCENARIOS for client in (CLIENTS[:1] if s is the_demo else CLIENTS)],
)
def test_scenario(scenario, client, outcomes):
    outcomes[scenario, client].result()
