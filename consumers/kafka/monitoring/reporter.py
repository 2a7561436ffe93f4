"""Keeps a worker's status, and says in the log what an operator needs to hear."""

import logging
from collections.abc import Callable, Mapping

from streamnb.engine import Engine

from ..config import Config
from ..output.scoring import Results
from ..port import KafkaFailure, Partition, Polled
from .status import Status

log = logging.getLogger(__name__)

REPEAT_SECONDS = 30.0  # between two lines about one kind of trouble
PATIENCE = 1000  # records without a label, before that looks like a mistake
BROKEN_LABELS = {
    "unread": "labels are not being read, or are catching up",
    "stalled": "labels have stopped coming: check their topic and its producer",
    "unjoined": "labels come, but few find their event: check that their ids are the events'",
}


class Reporter:
    def __init__(self, config: Config, status: Status, clock: Callable[[], float]) -> None:
        self._config, self._status, self._clock = config, status, clock
        self._logged_at: dict[str, float] = {}
        self._future_times = 0  # as the present engine has counted them
        self._withheld: int | None = None

    def enter(self, phase: str) -> None:
        if not self._status.problem:
            self._status.phase = phase

    def restored(self, engine: Engine) -> None:
        self._future_times = 0
        log.info("restored model version %d", engine.version)
        if len(engine.model.classes_) < 2:
            log.info("predictions are null until the model has learned two classes")

    def failed(self, failure: KafkaFailure) -> None:
        self._status.failures += 1
        self._status.phase, self._status.problem = "retrying", str(failure)
        if self._may_log("failure"):
            log.warning("retrying: %s", failure)

    def serving(self) -> None:
        if self._logged_at.pop("failure", None) is not None:
            log.info("recovered")
        self._status.phase, self._status.problem = "serving", None

    def committed(self, results: Results, taken: Polled) -> None:
        status = self._status
        status.transactions += 1
        status.records["predicted"] += len(results.predictions)
        status.records["label"] += results.labels
        status.records["skipped"] += results.skipped
        status.records["rejected"] += len(results.dead_letters)
        if results.dead_letters and self._may_log("dead letters"):
            reason, *source = (value.decode() for _, value in results.dead_letters[0].headers[:4])
            where, count = self._config.app.dead_letters, status.records["rejected"]
            log.warning(
                "%s[%s] offset %s went to %s (%d so far): %s", *source, where, count, reason
            )
        if results.known and self._may_log("known"):
            log.info("the loaded model has learned these records, so they are only predicted")
        self._check_for_labels()
        if taken and status.on_commit:
            status.on_commit(taken)

    def watch(self, engine: Engine, blocked: Mapping[Partition, str], omits_labels: bool) -> None:
        """Say what keeps labels from their events, and when that ends."""
        self._status.blocked = dict(blocked)
        for (topic, number), reason in blocked.items():
            if self._may_log(f"blocked {topic}"):
                log.error(
                    "scoring goes on, but the labels of %s[%d] wait: %s", topic, number, reason
                )
        if cause := engine.broken_labels:
            if self._may_log("broken labels"):
                problem = "--labels was left out" if omits_labels else BROKEN_LABELS[cause]
                is_held = engine.settings.default_label is not None
                log.warning("%s%s", problem, ". Default labels are held back meanwhile" * is_held)
        elif self._logged_at.pop("broken labels", None) is not None:
            log.info("labels reach their events again")
        withheld, self._withheld = self._withheld, engine.withheld
        if withheld is not None and engine.withheld > withheld and self._may_log("withheld"):
            log.warning(
                "%d events so far were not learned, since their labels fell due in an outage and "
                "did not turn up in time",
                engine.withheld,
            )
        new, self._future_times = engine.future_times - self._future_times, engine.future_times
        if new > 0:
            self._status.future_times += new
            if self._may_log("future times"):
                log.warning(
                    "%d records so far are dated over a day past the present, so their times "
                    "were not used",
                    self._status.future_times,
                )

    def _check_for_labels(self) -> None:
        """Not a reason to stop, since labels may be rare or still on their way."""
        engine, count = self._status.engine, self._status.records["predicted"]
        is_expected = self._config.learn and not self._config.labels and count >= PATIENCE
        if is_expected and engine and not engine.model.examples and self._may_log("labels"):
            log.warning(
                "%d records have taught the model nothing: is their label in the field %r? Name "
                "the field with --label, or a topic of labels with --labels",
                count,
                engine.settings.label,
            )

    def _may_log(self, kind: str) -> bool:
        if kind in self._logged_at and self._clock() - self._logged_at[kind] < REPEAT_SECONDS:
            return False
        self._logged_at[kind] = self._clock()
        return True
