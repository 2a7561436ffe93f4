"""A worker's status as Prometheus metrics. They are worked out when scraped, not per record."""

from __future__ import annotations

import heapq
import time
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any

from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

import streamnb

from .health import is_ready
from .latency import Latency
from .reporter import BROKEN_LABELS
from .status import Status

# Class names come from the data, so only those with the most labels get series.
MAX_CLASSES = 50


class WorkerMetrics(Collector):
    def __init__(self, status: Status, latency: Latency) -> None:
        self.status, self.latency = status, latency
        self.build = {"version": version("streamnb"), "compiled": str(streamnb.COMPILED).lower()}

    def collect(self) -> Iterator[Metric]:
        yield InfoMetricFamily("streamnb_build", "The running build.", self.build)
        yield from self.of_worker(self.status)
        if (engine := self.status.engine) is not None:
            yield gauge("events_on_disk", "Events and labels not in memory.", engine.events_on_disk)
            yield from self.of_state(engine.stats())

    def of_worker(self, status: Status) -> Iterator[Metric]:
        records = dict(status.records)
        yield gauge("ready", "1 while the worker serves.", is_ready(status))
        yield gauge("sole_worker", "1 while it owns every partition.", status.is_sole)
        yield counter("records", "Records committed by this process.", records, "result")
        yield counter("dead_letters", "Records sent to the dead letters.", records["rejected"])
        yield counter("transactions", "Transactions committed.", status.transactions)
        yield counter("retries", "Failures of Kafka or the registry, retried.", status.failures)
        yield counter("restores", "Times the state was read from Kafka.", status.restores)
        yield HistogramMetricFamily(
            "streamnb_latency_seconds",
            "From a record's Kafka timestamp to the commit of its result.",
            self.latency.buckets(),
            self.latency.seconds,
        )
        lag = GaugeMetricFamily(
            "streamnb_lag_offsets", "Offsets not yet read.", labels=["topic", "partition"]
        )
        for (topic, number), offsets in status.lag.items():
            lag.add_metric([topic, str(number)], offsets)
        yield lag
        blocked = GaugeMetricFamily(
            "streamnb_blocked_partitions", "Labels that wait.", labels=["topic", "partition"]
        )
        waiting = status.blocked
        for topic, number in status.lag | waiting:
            blocked.add_metric([topic, str(number)], (topic, number) in waiting)
        yield blocked
        yield counter("future_times", "Records dated far past the present.", status.future_times)
        yield gauge("journal_lag_offsets", "Journal offsets not yet applied.", status.journal_lag)
        yield counter("snapshot_failures", "Snapshots not stored.", status.snapshot_failures)
        if (taken_at := status.snapshot_at) is not None:
            age = max(0.0, time.time() - taken_at)
            yield gauge("snapshot_age_seconds", "Since this process's last snapshot.", age)
            yield gauge("snapshot_bytes", "The size of that snapshot.", status.snapshot_bytes)

    def of_state(self, stats: dict[str, Any]) -> Iterator[Metric]:
        """These are the shared state's, so every worker of an app reports the same."""
        counts = stats["counts"]
        yield gauge("model_version", "Changes of state applied.", stats["version"])
        yield gauge("examples", "Examples learned.", stats["examples"])
        yield gauge("waiting_events", "Events that await a label.", stats["waiting"])
        yield gauge("early_labels", "Labels that await their event.", stats["early_labels"])
        yield gauge(
            "sampled_share", "The share of events with room to wait.", stats["sampled_share"]
        )
        yield counter("expired_events", "Events whose label never came.", counts["expired"])
        yield counter("label_outcomes", "What became of labels and events.", counts, "outcome")
        causes = {cause: cause == stats["broken_labels"] for cause in BROKEN_LABELS}
        yield gauge("labels_broken", "1 while labels do not reach events.", causes, "cause")
        yield gauge("defaults_held", "1 while no default is learned.", stats["defaults_held"])
        yield gauge("recent_accuracy", "Over recent labels.", stats["recent_accuracy"])
        yield gauge("recent_log_loss", "Over recent labels.", stats["recent_log_loss"])
        classes = stats["classes"]
        yield gauge("classes", "Classes scored, with or without series.", len(classes))
        shown = heapq.nlargest(MAX_CLASSES, classes, key=lambda name: classes[name]["support"])
        for figure in ("recent_precision", "recent_recall"):
            values = {name: classes[name][figure] for name in shown}
            yield gauge(figure, "Over recent labels, by class.", values, "class")


def gauge(name: str, meaning: str, value: Any, label: str | None = None) -> Metric:
    return family(GaugeMetricFamily, name, meaning, value, label)


def counter(name: str, meaning: str, value: Any, label: str | None = None) -> Metric:
    return family(CounterMetricFamily, name, meaning, value, label)


def family(kind: Any, name: str, meaning: str, value: Any, label: str | None) -> Metric:
    """With a label, `value` maps its values to numbers. A number that is None has no series."""
    metric: Metric = kind(f"streamnb_{name}", meaning, labels=[label] if label else [])
    numbers: Mapping[str, float | None] = value if label else {"": value}
    for key, number in numbers.items():
        if number is not None:
            metric.add_metric([key] if label else [], float(number))  # type: ignore[attr-defined]
    return metric
