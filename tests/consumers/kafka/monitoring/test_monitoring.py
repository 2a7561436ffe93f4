"""Metrics, health and logs, of workers on the in-memory cluster."""

import json
import logging
import re
import socket
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from streamnb import Engine, GaussianNB
from streamnb.consumers.cli import main
from streamnb.consumers.cli.options import monitoring as options
from streamnb.consumers.kafka.monitoring.latency import Latency
from streamnb.consumers.kafka.monitoring.logs import logging_to_stderr
from streamnb.consumers.kafka.monitoring.metrics import MAX_CLASSES
from streamnb.consumers.kafka.monitoring.server import MAX_CONNECTIONS, Server
from streamnb.consumers.kafka.monitoring.status import Status
from streamnb.consumers.kafka.port import Message
from streamnb.errors import StreamnbError
from tests.broker import free_port
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import Rig, choices
from tests.consumers.kafka.support import eventually

MANUAL = Path(__file__).parents[4] / "docs" / "operations.md"


def get(port, path):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def scrape(port):
    return {
        (sample.name.removeprefix("streamnb_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(get(port, "/metrics")[1])
        for sample in family.samples
    }


@pytest.fixture
def watch():
    """Serves a status, and returns the port."""
    with ExitStack() as stack:

        def serve(status):
            stack.enter_context((server := Server("127.0.0.1", 0, status)).running())
            return server.server_address[1]

        yield serve


def test_the_metrics_say_what_the_worker_did(watch):
    rig = Rig(blueprint=choices(time="at", label_wait=10.0), snapshot_seconds=1)
    worker = rig.start()
    port = watch(worker.status)
    assert scrape(port)["ready",] == 0
    rig.feed(60)
    for number in range(30):
        rig.send(judge.event(number, id=number, at=time.time() - 30 + number))
    rig.send(b"{")
    rig.send(None, key=b"gone")
    rig.run(8)
    metrics, stats = scrape(port), worker.status.engine.stats()
    assert stats["counts"]["expired"] > 0 < stats["waiting"]
    expected = {
        ("ready",): 1,
        ("records_total", "predicted"): 90,
        ("records_total", "skipped"): 1,
        ("dead_letters_total",): 1,
        ("latency_seconds_count",): 92,
        ("lag_offsets", "0", "in"): 0,
        ("journal_lag_offsets",): 0,
        ("examples",): 60,
        ("waiting_events",): stats["waiting"],
        ("expired_events_total",): 30 - stats["waiting"],
        ("recent_accuracy",): stats["recent_accuracy"],
        ("recent_log_loss",): stats["recent_log_loss"],
        ("recent_precision", "b"): stats["classes"]["b"]["recent_precision"],
        ("recent_recall", "b"): stats["classes"]["b"]["recent_recall"],
    }
    assert {key: metrics[key] for key in expected} == expected
    assert 0 <= metrics["snapshot_age_seconds",] < 300
    served = {re.sub("_(bucket|count|sum)$", "", key[0]) for key in metrics}
    documented = set(re.findall(r"`streamnb_(\w+)", MANUAL.read_text()))
    assert {name for name in served if not name.startswith("process_")} == documented


def test_class_names_are_bounded_and_stay_text(watch):
    engine, odd = Engine(GaussianNB()), 'a"} 1\nstreamnb_ready 7\\'
    for label in [*range(300), odd, odd, odd]:
        engine.process({"v": 1.0, "label": label})
    metrics = scrape(watch(Status(engine=engine)))
    named = [key[1] for key in metrics if key[0] == "recent_recall"]
    assert len(named) == MAX_CLASSES < metrics["classes",]
    assert odd in named
    assert metrics["ready",] == 0


def test_a_large_batch_weighs_as_much_as_its_records():
    latency = Latency(lambda: 100.0)
    latency.observe({("in", 0): [Message(n, 100_000 - n, None, b"") for n in range(20_000)]})
    latency.observe({("in", 0): [Message(0, -1, None, b""), Message(1, 200_000, None, b"")]})
    buckets = dict(latency.buckets())
    assert (buckets["0.005"], buckets["30.0"], buckets["+Inf"]) == (1, 20_001, 20_001)
    assert buckets["10.0"] == pytest.approx(10_000, rel=0.07)
    assert latency.seconds == pytest.approx(200_000, rel=0.01)


@pytest.mark.parametrize(
    ("phase", "seconds_ago", "alive", "ready"),
    [
        ("starting", None, 200, 503),
        ("restoring", 3600, 200, 503),
        ("serving", 0, 200, 200),
        ("retrying", 30, 200, 503),
        ("serving", 30, 200, 503),
        ("serving", 3600, 503, 503),
    ],
)
def test_health(watch, phase, seconds_ago, alive, ready):
    port = watch(status := Status(phase, problem="a user's value"))
    status.stepped_at = None if seconds_ago is None else time.time() - seconds_ago
    assert get(port, "/readyz?verbose") == (ready, f"{phase}\n")
    assert get(port, "/healthz") == (alive, f"{phase}\n")
    assert get(port, "/")[0] == 404


def test_idle_connections_neither_block_a_probe_nor_use_up_the_room(watch):
    port = watch(Status())
    with socket.create_connection(("127.0.0.1", port)):
        assert eventually(lambda: all(get(port, "/healthz") for _ in range(2 * MAX_CONNECTIONS)))


def test_it_listens_on_loopback_and_steps_aside_only_by_default(monkeypatch, capsys):
    monkeypatch.setattr(options, "DEFAULT_PORT", port := free_port())
    by_default = options.Monitoring(None, "info", "text")
    with by_default.watching("app"), by_default.watching("app"):
        given = options.Monitoring(str(port), "info", "text")
        with pytest.raises(StreamnbError, match=rf"127\.0\.0\.1:{port} .* --metrics-address"):
            given.serving(Status())
        ports = set(re.findall(r"http://127\.0\.0\.1:(\d+)/metrics", capsys.readouterr().err))
        assert str(port) in ports
        assert [get(int(each), "/healthz")[0] for each in ports] == [200, 200]


@pytest.mark.parametrize("address", ["65536", "host", "a:b:1", "a..b:1", "-1"])
def test_a_bad_address_is_refused(address):
    arguments = ["serve", "--app=a", "--input=i", "--output=o", "--bootstrap-servers=unused"]
    result = CliRunner().invoke(main, [*arguments, f"--metrics-address={address}"])
    assert result.exit_code
    assert re.fullmatch("Error: .*--metrics-address.*\n", result.stderr)


def log_a_little(level, as_json):
    with logging_to_stderr(level, as_json, {"app": "fraud"}):
        logging.getLogger("streamnb.worker").info("got %s", "a\nERROR fake\x1b[2J")
        logging.getLogger("kafka.net").error("lost")
        logging.getLogger("kafka.net").debug("the password")


def test_a_text_line_cannot_be_faked_and_the_clients_are_quiet(capsys):
    log_a_little("info", False)
    assert re.fullmatch(r"\S+Z INFO got a\\nERROR fake\\x1b\[2J\n", capsys.readouterr().err)
    log_a_little("warning", False)
    assert capsys.readouterr().err == ""


def test_json_at_debug_has_the_clients_but_not_their_traffic(capsys):
    log_a_little("debug", True)
    lines = [json.loads(line) for line in capsys.readouterr().err.splitlines()]
    assert [(line["level"], line["message"], line["app"]) for line in lines] == [
        ("info", "got a\nERROR fake\x1b[2J", "fraud"),
        ("error", "lost", "fraud"),
    ]


def test_the_last_error_is_json_too():
    arguments = ["serve", "--app=a", "--input=i", "--output=i", "--bootstrap-servers=unused"]
    result = CliRunner().invoke(main, [*arguments, "--log-format=json", "--metrics-address=off"])
    line = json.loads(result.stderr)
    assert (result.exit_code, line["level"]) == (1, "error")
    assert "both use i" in line["message"]
