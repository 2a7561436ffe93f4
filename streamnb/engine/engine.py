"""The engine: predict, score the prediction when its label comes, then learn."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import cython

from ..errors import BadInput, show
from ..models import Model, from_state
from ..models.explanation import Explanation
from ..models.model import state_of
from . import queries
from .block import BlockRow
from .counts import Counts
from .entry import Entry
from .handover import check_named_classes, take_over
from .learner import Learner
from .ledger import Ledger
from .lifecycle import LifeCycle
from .outcome import LABEL, PREDICTED, REJECTED, SKIPPED, Forecast, Outcome, Scored
from .records import Parser, Record
from .rule import RULE
from .settings import Settings, changed
from .state import EngineState
from .waiting.event import Event
from .waiting.runs import decode_run, encode_run, runs
from .waiting.segments import SegmentState
from .waiting.store import StateDir, Store, store_in
from .watch import LabelWatch

if not cython.compiled:
    from .outcome import new_outcome, rejection

# A wrong time zone or a fast clock puts a record less than this far into the future.
LONGEST_SKEW = 24 * 3600.0


class Engine:
    """A deterministic state machine around a model. It has no clock of its own.

    Threads may share an engine.

    Parameters
    ----------
    model
        Any of the six models, new or trained.
    state_dir
        The folder for waiting events that outgrow memory. By default, the temporary one.
    label, id, time, weight
        The fields that hold these. The model sees all others, but for those in `ignore`.
    id_from_key
        Take an event's id from the `key` of `process`.
    classes
        The only labels allowed.
    label_wait
        How long an event awaits its label: seconds, a timedelta, or such as "14d".
    default_label
        The class that an event is learned as when its wait ends.
    max_waiting
        The most events to keep. Past it, a sample waits.
    thresholds
        For a class, the probability at which it is predicted.
    top, min_confidence, reasons
        How many classes to publish, below what probability to predict none, and how many
        reasons to give.

    Examples
    --------
    >>> from streamnb.models import GaussianNB
    >>> engine = Engine(GaussianNB())
    >>> for v, label in [(0, "a"), (2, "a"), (4, "b"), (6, "b")]:
    ...     _ = engine.process({"v": v, "label": label})
    >>> engine.process({"id": 17, "v": 4}).prediction
    'b'
    >>> engine.process({"id": 17, "label": "a"}).status
    'label'
    """

    def __init__(self, model: Model, *, state_dir: StateDir = None, **settings: Any) -> None:
        if not isinstance(model, Model):
            raise BadInput(f"an engine needs a streamnb model, got {show(model)}")
        self.model = model
        self.settings = changed(Settings(), settings)
        check_named_classes(model, self.settings, Settings())
        self.parser = Parser(self.settings)
        self.reason_count = self.settings.reasons
        self.learner = Learner(model, self.settings)
        self.steps = self.learner.steps  # Its lock guards the engine too.
        self.life = LifeCycle(self.learner, self.settings, store_in(state_dir))
        take_over(model)
        self.observer: Callable[[Scored], object] | None = None
        self.present: Callable[[], float] | None = None  # the wall clock, such as `time.time`
        self.last_present = -math.inf
        self.future_times = 0  # records that this process found dated far past the present
        self.stored_rule = RULE  # the learning rule of the state that it was restored from

    def process(
        self, record: Any, time: float | None = None, key: Any = None, is_label: bool = False
    ) -> Outcome:
        """`assess`, then `apply` its entry. A record that cannot be used is rejected, not raised.

        Parameters
        ----------
        record
            An event, with or without its label, or an id and a label alone.
        time
            In seconds. It stands in for a missing time field.
        key
            The message's key.
        is_label
            The record is from a stream of labels, and carries no features.

        Examples
        --------
        >>> from streamnb import GaussianNB
        >>> engine = Engine(GaussianNB())
        >>> engine.model.learn_many([{"v": 0}, {"v": 2}, {"v": 4}, {"v": 6}], list("aabb"))
        >>> engine.process({"id": 17, "v": 4}).prediction, engine.stats()["waiting"]
        ('b', 1)
        """
        with self.steps.lock:
            outcome = self.predict(record, time, key, is_label)
            self.settle(outcome)
            self.learner.abstain(outcome)
            observed = self.life.observed
        self.notify(observed)
        return outcome

    def assess(
        self, record: Any, time: float | None = None, key: Any = None, is_label: bool = False
    ) -> Outcome:
        """Predict, and change nothing. The outcome's `entry` holds the change to be made.

        Parameters
        ----------
        record, time, key, is_label
            As for `process`.

        Examples
        --------
        >>> from streamnb import GaussianNB
        >>> engine = Engine(GaussianNB())
        >>> engine.model.learn_many([{"v": 0}, {"v": 2}, {"v": 4}, {"v": 6}], list("aabb"))
        >>> engine.assess({"id": 17, "v": 4}).prediction, engine.stats()["waiting"]
        ('b', 0)
        """
        with self.steps.lock:
            outcome = self.predict(record, time, key, is_label)
            self.learner.abstain(outcome)
        return outcome

    def predict_one(self, x: Any) -> str | None:
        """The prediction of `assess`. Like the calls below, it raises BadInput for a bad record.

        Parameters
        ----------
        x
            A record. Its label, id and other named fields are left out, as in `process`.

        Examples
        --------
        >>> from streamnb import GaussianNB
        >>> engine = Engine(GaussianNB())
        >>> engine.model.learn_many([{"v": 0}, {"v": 2}, {"v": 4}, {"v": 6}], list("aabb"))
        >>> engine.predict_one({"v": 4})
        'b'
        """
        return queries.outcome_of(self.assess, self.model, x).prediction

    def predict_proba_one(self, x: Any) -> dict[str, float]:
        """The probabilities of `assess`."""
        return queries.outcome_of(self.assess, self.model, x).probabilities

    def predict_many(self, X: Any) -> Any:
        """`predict_one` of each row: a series for a frame, else an array."""
        return queries.predictions(self.assess, self.model, X)

    def predict_proba_many(self, X: Any) -> Any:
        """A column for each of the model's `classes_`: a frame for a frame, else an array."""
        return queries.probabilities(self.assess, self.model, X)

    def explain_one(self, x: Any, label: Any = None, versus: Any = None) -> Explanation:
        """The model's explanation, by default of the class that the engine decides on.

        Parameters
        ----------
        x
            A record.
        label, versus
            The class to explain, and the one to compare it with. By default, its closest rival.

        Examples
        --------
        >>> from streamnb import GaussianNB
        >>> engine = Engine(GaussianNB())
        >>> engine.model.learn_many([{"v": 0}, {"v": 2}, {"v": 4}, {"v": 6}], list("aabb"))
        >>> round(engine.explain_one({"v": 4}).shares["v"], 6)
        4.0
        """
        record = queries.record_in(self.model, x)
        with self.steps.lock:
            outcome = queries.predicted(self.predict(record, None, None, False))
            # From the record as it was just read, which includes its time.
            return self.learner.explanation(outcome.prediction if label is None else label, versus)

    def explain_past(
        self, features: Any, context: bytes | None, label: str, versus: str | None = None
    ) -> Explanation:
        """Of an `Outcome` or a `Scored`: by the model as it is, and the history as it was."""
        with self.steps.lock:
            self.learner.refresh()
            self.learner.read_waiting(features, context)
            return self.learner.explanation(label, versus)

    def _repr_html_(self) -> str:
        return self.model._repr_html_()

    def apply(self, entry: Entry) -> str | None:
        """Make an entry's change. If the model refuses it, count that and return the reason.

        Parameters
        ----------
        entry
            That of an outcome, from this engine or from another.

        Examples
        --------
        >>> from streamnb import GaussianNB
        >>> engine = Engine(GaussianNB())
        >>> engine.model.learn_many([{"v": 0}, {"v": 2}, {"v": 4}, {"v": 6}], list("aabb"))
        >>> engine.apply(engine.assess({"v": 9, "label": "c"}).entry)
        >>> engine.model.classes_
        ['a', 'b', 'c']
        """
        record = Record.__new__(Record)
        record.time, record.id, record.label = entry.time, entry.id, entry.label
        record.weight, record.features = entry.weight, entry.features
        forecast = Forecast.__new__(Forecast)
        forecast.adopt(entry.prediction, entry.classes, entry.scores)
        forecast.context, record.utc_offset = entry.context, 0.0
        reason = None
        with self.steps.lock:
            self.life.observed = None if self.observer is None else []
            try:
                self.life.fold(record, forecast, False)
            except BadInput as error:
                self.life.counts.refused += 1
                reason = str(error)
            observed = self.life.observed
        self.notify(observed)
        return reason

    def predict(self, source: Any, time: Any, key: Any, is_label: bool) -> Outcome:
        version = self.life.version
        try:
            if type(source) is not dict and type(source) is not BlockRow:
                source = queries.unframed(source)
            record = self.parser.parse(source, time, key, is_label)
            if self.present is not None and record.time is not None:
                self.bound_time(record)
            self.learner.refresh()
            if record.label is not None:
                record.label = self.learner.class_named(record.label)
                self.learner.check(record.label)
            if record.id is not None:
                record.id = self.life.table.spelling_of(record.id)
            if record.features is None:
                return new_outcome(SKIPPED if record.label is None else LABEL, record, version)
            self.learner.read_event(record, None)
            outcome = new_outcome(PREDICTED, record, version)
            self.learner.forecast(outcome)
            if self.reason_count > 0 and outcome.prediction is not None:
                outcome.reasons = self.learner.reasons(outcome.prediction, self.reason_count)
        except BadInput as error:
            outcome = rejection(str(error), version)
        return outcome

    def bound_time(self, record: Record) -> None:
        """Before the entry is made, so that applying it needs no clock."""
        time = cython.cast(cython.double, record.time)
        if time > self.last_present:
            record.time = self.credible_time(time)
            self.future_times += record.time is None

    def credible_time(self, time: float) -> float | None:
        """The present for a time that is a little past it, and None for one that is far past."""
        if time <= self.last_present or self.present is None:
            return time
        self.last_present = self.present()
        return None if time > self.last_present + LONGEST_SKEW else min(time, self.last_present)

    def settle(self, outcome: Outcome) -> None:
        self.life.observed = None if self.observer is None else []
        if outcome.record is not None and outcome.changes_state():
            try:
                self.life.fold(outcome.record, outcome, True)
            except BadInput as error:
                outcome.adopt(None, (), [])
                outcome.status, outcome.reason, outcome.reasons = REJECTED, str(error), None

    def notify(self, observed: list[Scored] | None) -> None:
        """Outside the locks, so that the observer may use the engine and the model."""
        if observed is not None and self.observer is not None:
            for scored in observed:
                self.observer(scored)

    @property
    def version(self) -> int:
        """How many entries have been applied."""
        return self.life.version

    @property
    def stream_time(self) -> float:
        """Seconds from an arbitrary start, as the records' times have moved it."""
        with self.steps.lock:
            return self.life.clock.now

    @property
    def waiting_since(self) -> float:
        """The stream time at which the oldest waiting event came, or infinity if none waits."""
        with self.steps.lock:
            return self.life.waiting_since()

    @property
    def note(self) -> int:
        """A number that each event keeps while it waits, and gives back in `Scored`. Not saved."""
        return self.life.note

    @note.setter
    def note(self, number: int) -> None:
        if not 0 <= number <= 2**62:
            raise BadInput(f"a note must be from 0 to 2**62, got {show(number)}")
        self.life.note = number

    @property
    def store(self) -> Store:
        """Where its events go when they outgrow memory."""
        return self.life.table.disk.store

    @property
    def events_on_disk(self) -> int:
        """How many of the table's events and labels are not in memory."""
        return self.life.table.disk.count

    @property
    def latest_time(self) -> float:
        """The latest record time that was taken in, or minus infinity."""
        with self.steps.lock:
            times = [witness[0] for witness in self.life.clock.ahead]
            times.append(self.life.clock.latest if self.life.clock.started else -math.inf)
            return max(times)

    @property
    def broken_labels(self) -> str | None:
        """Why late labels do not reach their events: "unread", "stalled" or "unjoined"."""
        return "unread" if self.life.has_unread_labels else self.life.watch.cause

    @property
    def withheld(self) -> int:
        """How many events were not learned as the default, since their labels may be lost."""
        return self.life.counts.withheld

    def await_unread_labels(self, are_unread: bool) -> None:
        """No event expires while the caller knows of labels that it cannot deliver. Not stored."""
        with self.steps.lock:
            self.life.has_unread_labels = are_unread

    def count_change(self) -> None:
        """Give a version of its own to a change that was no entry."""
        with self.steps.lock:
            self.life.version += 1

    def keeps(self, id: str) -> bool:
        """Whether an event with this id is held, for its label or for a correction."""
        with self.steps.lock:
            event = self.life.table.find(id)
            return event is not None and len(event.names) > 0

    def stats(self) -> dict[str, Any]:
        """Sizes, counts and running metrics, as plain data."""
        with self.steps.lock:
            return {
                "version": self.life.version,
                "examples": self.steps.examples,
                "waiting": self.life.table.waiting.count,
                "labelled_kept": self.life.table.labelled.count,
                "early_labels": self.life.table.early.count,
                "sampled_share": self.life.table.share(),
                "broken_labels": self.broken_labels,
                "defaults_held": self.life.holds_defaults(),
                "counts": self.life.counts.to_dict(),
                **self.life.metrics.summary(),
            }

    def configure(self, **changes: Any) -> None:
        """Change settings from the next record on.

        Parameters
        ----------
        changes
            Any of the settings that an `Engine` takes.

        Examples
        --------
        >>> from streamnb import GaussianNB
        >>> engine = Engine(GaussianNB())
        >>> engine.model.learn_many([{"v": 0}, {"v": 2}, {"v": 4}, {"v": 6}], list("aabb"))
        >>> engine.configure(thresholds={"a": 0.01})
        >>> engine.predict_one({"v": 4})
        'a'
        """
        with self.steps.lock:
            settings = changed(self.settings, changes)
            check_named_classes(self.model, settings, self.settings)
            self.put_in_force(settings)

    def adopt(self, settings: Settings) -> None:
        """Take settings that were stored, and so hold whatever classes have come since.

        Parameters
        ----------
        settings
            Those of an engine.

        Examples
        --------
        >>> from streamnb import GaussianNB
        >>> engine = Engine(GaussianNB())
        >>> engine.adopt(Engine(GaussianNB(), top=2).settings)
        >>> engine.settings.top
        2
        """
        with self.steps.lock:
            self.put_in_force(settings)

    def put_in_force(self, settings: Settings) -> None:
        self.settings = settings
        self.parser = Parser(settings)
        self.reason_count = settings.reasons
        self.learner.configure(settings)
        self.life.default_label = settings.default_label
        self.life.clock.wait = settings.label_wait
        self.life.table.limit(settings.max_waiting)

    def digest(self) -> str:
        """A hash of the model and the kept events, equal wherever they are equal."""
        return self.capture().digest()

    def capture(self) -> EngineState:
        """A quick copy of the whole state."""
        with self.steps.lock:
            ledger = Ledger(
                settings=self.settings,
                version=self.life.version,
                counts=self.life.counts.to_dict(),
                clock=self.life.clock.to_state(),
                metrics=self.life.metrics.to_state(),
                cut=self.life.table.cut,
                watch=self.life.watch.to_state(),
                rule=RULE,
                trains_from=self.life.trains_from,
            )
            return EngineState(state_of(self.model), ledger, self.life.table.capture(), self.store)

    @staticmethod
    def restore(state: EngineState) -> Engine:
        """A new engine that goes on exactly as the captured one would."""
        segments = [queue.segments for queue in state.queues]
        return assembled(state.model, state.ledger, state.store, segments, state.in_memory())

    def __reduce__(self) -> tuple[Any, ...]:
        state = self.capture()
        return decoded, (state.model, state.ledger, list(map(encode_run, runs(state.events()))))


def decoded(
    model_state: Any,
    ledger: Ledger,
    encoded_runs: Iterable[bytes],
    state_dir: StateDir = None,
    segments: Sequence[list[SegmentState]] = (),
) -> Engine:
    events = chain.from_iterable(map(decode_run, encoded_runs))
    return assembled(model_state, ledger, state_dir, segments, events)


def assembled(
    model_state: Any,
    ledger: Ledger,
    state_dir: StateDir,
    segments: Sequence[list[SegmentState]],
    events: Iterable[Event],
) -> Engine:
    engine = Engine(from_state(model_state), state_dir=state_dir)
    engine.adopt(changed(ledger.settings, {}))  # which checks their ranges
    engine.stored_rule = ledger.rule
    engine.life.watch = LabelWatch(ledger.watch)
    engine.life.version, engine.life.trains_from = ledger.version, ledger.trains_from
    engine.life.counts = Counts(ledger.counts)
    engine.life.clock.restore(ledger.clock)
    engine.life.metrics.restore(ledger.metrics)
    engine.life.table.restore(ledger.cut, segments, events)
    return engine
