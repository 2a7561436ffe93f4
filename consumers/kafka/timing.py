"""Reads from a message what pacing needs to know of it, as the engine will."""

from contextlib import suppress

from streamnb.engine import Engine
from streamnb.engine.records import ABSENT, find
from streamnb.engine.values import seconds_of
from streamnb.errors import BadInput

from .port import Message
from .scoring import Scorer


class Timing:
    """Of one partition. Each method may raise the decoder's Interrupted."""

    def __init__(self, scorer: Scorer, engine: Engine) -> None:
        self.engine = engine
        self._scorer = scorer
        self._ids: dict[int, str | None] = {}  # by offset: a held label is asked about many times

    def time_of(self, message: Message) -> float | None:
        seconds = self._own_time(message)
        time: float | None = self.engine.credible_time(
            message.timestamp / 1000 if seconds is None else seconds
        )
        return time

    def is_undated_label(self, message: Message) -> bool:
        """Its Kafka timestamp may be months from the events' own times, as after a bulk load."""
        is_dated = self.engine.settings.time is None or not self._scorer.is_label
        return not is_dated and self._own_time(message) is None

    def has_event(self, label: Message) -> bool:
        if label.offset not in self._ids:
            self._ids[label.offset] = self._scorer.id_of(self.engine, label)
        id = self._ids[label.offset]
        return id is not None and self.engine.keeps(id)

    def forget(self, taken: list[Message]) -> None:
        if self._ids:
            for message in taken:
                self._ids.pop(message.offset, None)

    def _own_time(self, message: Message) -> float | None:
        field = self.engine.settings.time
        if field is not None and message.value is not None:
            with suppress(BadInput):
                value = find(self._scorer.decode_value(message.value, message.headers), field)
                return None if value is ABSENT else seconds_of(value, field)
        return None
