"""Keeps a worker's status, and says in the log what an operator needs to hear."""

import logging
from collections.abc import Callable

from streamnb.engine import Engine

from .config import Config
from .port import KafkaFailure, Polled
from .scoring import Results
from .status import Status

log = logging.getLogger(__name__)

REPEAT_SECONDS = 30.0  # between two lines about one kind of trouble
PATIENCE = 1000  # records without a label, before that looks like a mistake


class Reporter:
    def __init__(self, config: Config, status: Status, clock: Callable[[], float]) -> None:
        self._config, self._status, self._clock = config, status, clock
        self._logged_at: dict[str, float] = {}

    def enter(self, phase: str) -> None:
        if not self._status.problem:
            self._status.phase = phase

    def restored(self, engine: Engine) -> None:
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
        self._check_for_labels()
        if taken and status.on_commit:
            status.on_commit(taken)

    def _check_for_labels(self) -> None:
        """Not a reason to stop, since labels may be rare or still on their way."""
        engine, count = self._status.engine, self._status.records["predicted"]
        is_expected = self._config.learn and not self._config.labels and count >= PATIENCE
        if is_expected and engine and not engine.model.core.examples and self._may_log("labels"):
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
