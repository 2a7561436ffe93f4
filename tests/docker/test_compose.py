"""The compose file's commands and the image's health check, run outside any container."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest
import yaml

from streamnb.consumers.kafka.clients import CLIENTS
from tests.broker import free_port
from tests.consumers.kafka.live import STREAMNB
from tests.consumers.kafka.support import eventually, unique

DOCKER = Path(__file__).parents[2] / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


def is_healthy(port):
    check = [sys.executable, DOCKER / "healthcheck.py"]
    environment = os.environ | {"STREAMNB_METRICS_ADDRESS": f"0.0.0.0:{port}"}
    return subprocess.run(check, env=environment, capture_output=True).returncode == 0


def metric(port, name):
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET", "/metrics")
            text = connection.getresponse().read().decode()
    except ConnectionError:
        return 0
    found = re.search(rf"^streamnb_{re.escape(name)} (.*)", text, re.M)
    return float(found[1]) if found else 0


@pytest.mark.broker
def test_two_workers_one_on_each_client_learn_from_the_feed(broker):
    prefix = unique("compose")

    def start(name, port="off", client=CLIENTS[0]):
        service = SERVICES[name]
        environment = {key: f"{prefix}-{value}" for key, value in service["environment"].items()}
        environment["STREAMNB_BOOTSTRAP_SERVERS"] = broker.address
        environment["STREAMNB_METRICS_ADDRESS"] = str(port)
        environment["STREAMNB_CLIENT"] = client
        program = [sys.executable, DOCKER / "feed.py"] if "entrypoint" in service else STREAMNB
        process = subprocess.Popen([*program, *service["command"]], env=os.environ | environment)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        assert start("topics").wait(120) == 0
        ports = {name: free_port() for name in ("worker-1", "worker-2")}
        assert not is_healthy(ports["worker-1"])
        workers = list(map(start, ports, ports.values(), CLIENTS))
        start("feed")
        for port in ports.values():
            eventually(lambda p=port: metric(p, 'records_total{result="predicted"}'), 120, 0.2)
            eventually(lambda p=port: metric(p, "examples") > 20, 120, 0.2)
            assert is_healthy(port)
        for worker in workers:
            worker.terminate()
        assert [worker.wait(60) for worker in workers] == [0, 0]
