"""One assignment's reading of its partitions: the records in hand, and how far each has got."""

import math
from collections import ChainMap

from msgspec.structs import replace

from streamnb.engine import Engine

from ..config import Config
from ..output.scoring import Results, Scorer
from ..port import Assignment, Interrupted, Member, Message, Partition, Polled, same_topic
from ..state.fold import Fold
from ..state.journal import Progress
from . import pacing
from .layout import Layout

UNDATED = (
    "they lack the field of --time, and their timestamps are over --label-wait ahead of the "
    "events. They are joined once the events have been read"
)


class Intake:
    """Thrown away, with all that it holds, at every rebalance and after every failure."""

    def __init__(
        self,
        config: Config,
        member: Member,
        assignment: Assignment,
        fold: Fold,
        starts: dict[Partition, Progress],
        layout: Layout,
        blocked: dict[Partition, str],
    ) -> None:
        self.assignment = assignment
        self.progress = starts
        self.ends = layout.ends  # of all the group's partitions
        self.absent = layout.absent
        self.blocked = blocked  # this worker's partitions of labels that wait, with the reasons
        self.hand: Polled = {}
        self.is_stuck = False  # nothing in hand could be taken last time
        self._config, self._member, self._fold = config, member, fold
        self._scorers = {topic: Scorer(config, topic) for topic in config.sources}
        self._history = {
            (each.topic, each.number): each
            for each in fold.beginning.history
            if each.topic in layout.topics
            and same_topic(each.topic_id, layout.topics[each.topic].id)
        }
        self._aside: Polled = {}  # what a blocked partition had in hand
        self._paused: set[Partition] = set()
        self._committed = dict(fold.progress)
        member.read_from({partition: start.offset for partition, start in starts.items()})

    def receive(self, polled: Polled) -> None:
        for partition, messages in polled.items():
            held = self.hand.get(partition) or self._aside.get(partition)
            if held:
                # Only now, because a pause throws away what the client has fetched ahead.
                self._member.pause([partition])
                self._paused.add(partition)
                held += messages
            elif partition in self.progress:
                self.hand[partition] = messages
        for partition, progress in self.progress.items():
            is_held = partition in self.hand or partition in self._aside
            if not is_held and progress.offset < self.ends.get(partition, 0):
                # Markers and aborted messages at the end would look like unread records.
                offset = max(progress.offset, self._member.position(partition))
                self.progress[partition] = replace(progress, offset=offset)

    def score(self, engine: Engine, learn_ahead: bool) -> tuple[Results, Polled]:
        """Take what is due from the hand. Returns the results, and the messages taken."""
        results = Results()
        taken: Polled = {}
        is_moving = True
        while is_moving:  # one partition's step forward can release another
            is_moving = False
            for partition in list(self.hand):
                before = self.progress[partition]
                messages = self._take(partition, engine, learn_ahead, results)
                if messages and taken.setdefault(partition, messages) is not messages:
                    taken[partition] += messages
                is_moving |= self.progress[partition] != before
                if results.interruption and partition[0] in self._config.label_topics:
                    self._set_aside(partition, results)
                if results.interruption:
                    is_moving = False
                    break
        self.is_stuck = not taken
        return results, taken

    def _set_aside(self, partition: Partition, results: Results) -> None:
        """No trouble with labels stops the scoring. They are tried again at each `renew`."""
        self.blocked[partition], results.interruption = str(results.interruption), None
        if partition in self.hand:
            self._aside[partition] = self.hand.pop(partition)

    def _take(
        self, partition: Partition, engine: Engine, learn_ahead: bool, results: Results
    ) -> list[Message]:
        messages, scorer = self.hand[partition], self._scorers[partition[0]]
        timing, wait = pacing.Timing(engine, scorer.decode_value), engine.settings.label_wait
        self.blocked.pop(partition, None)
        known = ChainMap(self.progress, self._fold.progress)
        paced = self.ends.keys() - self._fold.unread if self._config.learn else ()
        ends = {other: self.ends[other] for other in paced}
        horizon = pacing.horizon(partition, known, ends, wait)
        count, time = 0, self.progress[partition].time
        try:
            due = pacing.due(messages, timing.time_of, horizon)
            history = self._history.get(partition)
            count = scorer.score(
                engine, learn_ahead, partition, _first(messages, due), history, results
            )
            index = count if count < len(messages) else max(0, count - 2)
            next_time, lead = pacing.time_at(messages, index, timing.time_of), 0.0
            if scorer.is_label and timing.is_undated(messages[index]):
                # After a bulk load, its timestamp would let all the events run ahead and expire.
                events = [other for other in ends if other[0] in self._config.inputs]
                lead = next_time - pacing.slowest(known, ends, events)
            if not lead > wait:
                time = next_time
            elif lead < math.inf and count < len(messages):
                self.blocked[partition] = UNDATED
        except Interrupted as interruption:  # the decoder's, asked for a time
            results.interruption = interruption
        self._advance(partition, count, None if time == -math.inf else time)
        return _first(messages, count)

    def _advance(self, partition: Partition, count: int, time: float | None) -> None:
        messages, progress = self.hand[partition], self.progress[partition]
        rest = messages[count:]
        offset = rest[0].offset if rest else messages[-1].offset + 1
        self.progress[partition] = replace(progress, offset=offset, time=time)
        if count:
            del self.hand[partition]
            if rest:
                self.hand[partition] = rest  # now last, so that the others get their turn
            elif partition in self._paused:
                self._paused.remove(partition)
                self._member.resume([partition])

    def renew(self, ends: dict[Partition, int]) -> None:
        """No end moves on while records are held back, so each waits for a finite backlog."""
        frozen = ends.keys() - self._fold.unread if self.hand else ()
        self.ends = ends | {p: min(ends[p], self.ends.get(p, 0)) for p in frozen}
        self.hand |= self._aside
        self._aside = {}

    def news(self) -> list[Progress]:
        """The progress that has not been handed out for a commit yet."""
        news = [new for key, new in self.progress.items() if new != self._committed.get(key)]
        self._committed |= self.progress
        return news


def _first(messages: list[Message], count: int) -> list[Message]:
    """Mostly all of them, and a copy would touch each."""
    return messages if count == len(messages) else messages[:count]
