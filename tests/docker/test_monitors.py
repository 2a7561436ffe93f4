"""The alert rules and the dashboard, against promtool and against what a worker reports."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from prometheus_client import ProcessCollector

from streamnb.consumers.kafka.monitoring.latency import Latency
from streamnb.consumers.kafka.monitoring.metrics import WorkerMetrics
from tests.consumers.kafka.rig import Rig

ROOT = Path(__file__).parents[2]
DOCKER = ROOT / "docker"
GROUPS = yaml.safe_load((DOCKER / "alerts.yaml").read_text())["groups"]
ALERTS = {rule["alert"]: rule["expr"] for group in GROUPS for rule in group["rules"]}
DASHBOARD = json.loads((DOCKER / "dashboard.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", ())]
CHOOSER = DASHBOARD["templating"]["list"][1]["query"]
SELECTOR = re.compile(r"\b((?:streamnb|process)_\w+)(?:\{(.*?)\})?")


@pytest.fixture
def promtool():
    program = shutil.which("promtool") or shutil.which(ROOT / ".cache/prometheus/usr/bin/promtool")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Prometheus's promtool")

    def run(*arguments):
        done = subprocess.run([program, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_each_alert_fires_when_it_should_and_is_in_the_manual(promtool):
    promtool("check", "rules", "--lint-fatal", DOCKER / "alerts.yaml")
    promtool("test", "rules", DOCKER / "alerts.test.yaml")
    for page in (DOCKER / "alerts.test.yaml", ROOT / "docs" / "deploying.md"):
        assert set(re.findall(r"Streamnb[A-Z]\w+", page.read_text())) == set(ALERTS)


def test_the_dashboards_queries_are_promql(promtool, tmp_path):
    queries = [query.replace("$__rate_interval", "1m") for query in QUERIES]
    rules = [{"record": f"query_{n}", "expr": query} for n, query in enumerate(queries)]
    (tmp_path / "rules").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules")


def reported():
    """The labels of each series of a worker at work, by the metric's name."""
    rig = Rig(labels=1, snapshot_seconds=1)
    worker = rig.start()
    rig.feed(20)
    rig.run(8)
    series = {}
    metrics = [*WorkerMetrics(worker.status, Latency()).collect()]
    for metric in [*metrics, *ProcessCollector(registry=None).collect()]:
        if metric.type == "gauge":  # one may have no series while all is well
            series[metric.name] = []
        for sample in metric.samples:
            series.setdefault(sample.name, []).append(sample.labels)
    return series


def test_every_metric_and_label_that_they_name_exists():
    series = reported()
    for query in [*ALERTS.values(), *QUERIES, CHOOSER]:
        selectors = SELECTOR.findall(query)
        assert selectors, query
        for name, matchers in selectors:
            assert name in series, query
            for label, values in re.findall(r'(\w+)=~?"([^$"]*)"', matchers):
                assert set(values.split("|")) <= {found.get(label) for found in series[name]}, query
            grouped = set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))))
            for found in series[name]:
                assert grouped - {"namespace", "job"} <= found.keys(), query
