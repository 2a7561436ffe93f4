"""Takes down each scored label, beside what two baselines said when its event came."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any

import cython
import numpy as np

from streamnb import Engine
from streamnb.engine.values import without_point

from .censoring import Censoring
from .costs import amounts
from .totals import Totals
from .wanted import Wanted

if not cython.compiled:
    from streamnb.engine import Scored

    from .sums import COMMONEST, FACTS, LABEL, LATEST, PREDICTED, SIGN

ROWS = 4096
COLUMNS_AT_FIRST = 2
# A guess holds two class numbers in one integer, since one is noted with each waiting event.
SHIFT = 1 << 20
# Unless it is named, the class of interest is the rarer of two, and a stray label may come first.
CANDIDATES = 3
SAMPLE_SIZE = 1000
SAMPLE_FIELDS = 100_000


class Recorder:
    """Fills flat arrays, which `Totals` then adds up a few thousand rows at a time."""

    def __init__(self, engine: Engine, wanted: Wanted) -> None:
        self.engine = engine
        self.totals = Totals(engine.settings.min_confidence, wanted.by_period)
        self.wanted = wanted
        # Those of the rows that are not yet added up, if a cost is wanted.
        self.records: list[dict[Any, Any]] | None = None if wanted.costs is None else []
        self.numbers: dict[str, int] = {}
        self.classes: list[Seen] = []
        self.forecast_classes: tuple[str, ...] = ()
        self.places = np.zeros(1, np.intp)
        self.size = 0
        self.facts = np.zeros((ROWS, FACTS), np.intp)
        self.scores = np.zeros((ROWS, COLUMNS_AT_FIRST))
        self.majority = self.last = 0
        self.labels = self.changes = self.late = 0
        self.guess = 0  # what the baselines would say now
        engine.note = 1
        self.random = random.Random(0).random
        self.listener: Callable[[Scored], object] | None = None
        has_default = engine.settings.default_label is not None
        self.censoring = Censoring(engine, self.take_down) if has_default else None

    def start_from(self, weights: dict[str, float]) -> None:
        """Tells the baselines what a loaded model already knows."""
        for name, weight in weights.items():
            self.count(self.number(name), weight)
        self.last = self.majority
        self.publish_guess()

    def publish_guess(self) -> None:
        """A late label is held against what the baselines said when its event came.

        The engine keeps that with each waiting event, as a note. A note of 0 is none.
        """
        guess = self.majority * SHIFT + self.last
        if guess != self.guess:
            self.guess = guess
            self.engine.note = guess + 1

    def observe(self, scored: Scored) -> None:
        label = self.number(scored.label)
        guess = self.guess
        if scored.note > 0:
            guess = scored.note - 1
            self.late += 1
        if scored.replaces is not None:
            first = self.number(scored.replaces)
            self.count(first, -1)
            self.enter(scored, first, guess, -1)
        self.enter(scored, label, guess, 1)
        self.count(label, 1)
        self.labels += 1
        if label != self.last:
            self.changes += 1
            self.last = label
        self.publish_guess()
        seen = self.classes[label]
        seen.labels += 1
        if seen.labels >= seen.next_sampled:
            self.sample(seen, scored.features, scored.context)
        if self.listener is not None:
            self.listener(scored)

    def count(self, label: int, weight: float) -> None:
        seen, leader = self.classes[label], self.classes[self.majority]
        seen.weight += weight
        if seen.weight > leader.weight:
            self.majority = label

    def enter(self, scored: Scored, label: int, guess: int, sign: int) -> None:
        if scored.prediction is None:
            return
        prediction, classes, scores = scored.prediction, scored.classes, scored.scores
        features = None if self.records is None else scored.features
        if self.censoring is None:
            self.take_down(sign, label, guess, prediction, classes, scores, features)
        else:
            self.censoring.add(scored, sign, label, guess, prediction, classes, scores, features)

    def take_down(
        self,
        sign: int,
        label: int,
        guess: int,
        prediction: str,
        classes: tuple[str, ...],
        scores: list[float],
        features: Any,
    ) -> None:
        if classes is not self.forecast_classes and classes != self.forecast_classes:
            self.places = np.array([self.number(name) for name in classes], np.intp)
            self.forecast_classes = classes
        predicted = self.number(prediction)
        row = self.size
        for index in range(len(scores)):
            self.scores[row, self.places[index]] = scores[index]
        self.facts[row, LABEL] = label
        self.facts[row, PREDICTED] = predicted
        self.facts[row, COMMONEST] = guess // SHIFT
        self.facts[row, LATEST] = guess % SHIFT
        self.facts[row, SIGN] = sign
        if self.records is not None:
            self.records.append(features)
        self.size += 1
        if self.size == ROWS:
            self.flush()

    def number(self, name: str) -> int:
        number = self.numbers.get(name)
        if number is None:
            number = self.numbers[name] = len(self.classes)
            self.classes.append(Seen(name))
            self.note_class(without_point(name), number)
            if number == self.scores.shape[1]:
                self.scores = np.pad(self.scores, ((0, 0), (0, number // 2)))
        return number

    def note_class(self, name: str, number: int) -> None:
        if name in map(without_point, self.engine.settings.thresholds):
            self.totals.thresholded.append(number)
        positive = self.wanted.positive
        if number < CANDIDATES if positive is None else name == without_point(positive):
            self.totals.focus.append(number)

    def sample(self, seen: Seen, features: dict[Any, Any], context: bytes | None) -> None:
        """Keeps an even sample of each class, by skipping ever further."""
        seen.sample.append((features, context))
        room = min(SAMPLE_SIZE, SAMPLE_FIELDS // (len(features) + 1)) // len(self.classes)
        if len(seen.sample) > max(room, 20):
            seen.sample = seen.sample[::2]
            seen.stride *= 2
        seen.next_sampled = seen.labels + 1 + int(self.random() * (2 * seen.stride - 1))

    def flush(self) -> None:
        scores = np.asarray(self.scores)[: self.size, : len(self.classes)]
        costs = None
        if self.records:
            costs = np.array([amounts(cost, self.records) for cost in self.wanted.costs or ()])
            self.records = []
        self.totals.add(np.asarray(self.facts)[: self.size], scores, costs)
        scores[:] = 0
        self.size = 0


class Seen:
    """A class as the labels have shown it. `weight` includes what a loaded model had learned."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.weight = 0.0
        self.labels = self.next_sampled = 0
        self.stride = 1
        self.sample: list[tuple[dict[Any, Any], bytes | None]] = []
