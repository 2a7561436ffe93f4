"""What a worker says about itself. Any thread may read it; only the worker writes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from streamnb.engine import Engine

from ..port import Message, Partition

RESULTS = ("predicted", "label", "skipped", "rejected")


@dataclass
class Status:
    # starting, restoring, joining, catching up, serving, retrying or stopping
    phase: str = "starting"
    problem: str | None = None  # what is being retried
    stepped_at: float | None = None  # time.time() at the last turn of the loop
    engine: Engine | None = None  # a restore or a rollback replaces it

    # Committed by this process.
    records: dict[str, int] = field(default_factory=lambda: dict.fromkeys(RESULTS, 0))
    transactions: int = 0

    failures: int = 0
    restores: int = 0
    is_sole: bool = False
    future_times: int = 0
    blocked: dict[Partition, str] = field(default_factory=dict)  # labels that wait, and why
    # In offsets, every few seconds. `lag` has this worker's partitions, and is replaced whole.
    lag: dict[Partition, int] = field(default_factory=dict)
    journal_lag: int = 0
    # Of this process's last snapshot. Only the owner of the first input partition takes them.
    snapshot_at: float | None = None
    snapshot_bytes: int = 0
    snapshot_failures: int = 0

    # Called on the worker's thread after each commit, with the messages that it took in.
    on_commit: Callable[[dict[Partition, list[Message]]], object] | None = None

    @property
    def is_ready(self) -> bool:
        return self.phase == "serving"
