"""One assignment's reading of its partitions: the records in hand, and how far each has got."""

from collections import ChainMap

from msgspec.structs import replace

from streamnb.engine import Engine

from . import pacing
from .config import Config
from .fold import Fold
from .journal import Progress
from .port import Assignment, Interrupted, Member, Message, Partition, Polled
from .scoring import Results, Scorer


class Intake:
    """Thrown away, with all that it holds, at every rebalance and after every failure."""

    def __init__(
        self,
        config: Config,
        member: Member,
        assignment: Assignment,
        fold: Fold,
        starts: dict[Partition, Progress],
        ends: dict[Partition, int],
    ) -> None:
        self.assignment = assignment
        self.progress = starts
        self.ends = ends  # of all the group's partitions
        self.hand: Polled = {}
        self.is_stuck = False  # nothing in hand could be taken last time
        self._member = member
        self._fold = fold
        self._learns = config.learn
        self._scorers = {topic: Scorer(config, topic) for topic in config.sources}
        self._paused: set[Partition] = set()
        self._committed = dict(fold.progress)
        member.read_from({partition: start.offset for partition, start in starts.items()})

    def receive(self, polled: Polled) -> None:
        for partition, messages in polled.items():
            if partition in self.hand:
                # Only now, because a pause throws away what the client has fetched ahead.
                self._member.pause([partition])
                self._paused.add(partition)
                self.hand[partition] += messages
            elif partition in self.progress:
                self.hand[partition] = messages
        for partition, progress in self.progress.items():
            if partition not in self.hand and progress.offset < self.ends.get(partition, 0):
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
                if messages := self._take(partition, engine, learn_ahead, results):
                    taken.setdefault(partition, []).extend(messages)
                    is_moving = True
                if results.interruption:
                    is_moving = False
                    break
        self.is_stuck = not taken
        return results, taken

    def _take(
        self, partition: Partition, engine: Engine, learn_ahead: bool, results: Results
    ) -> list[Message]:
        messages, scorer = self.hand[partition], self._scorers[partition[0]]
        known = ChainMap(self.progress, self._fold.progress)
        ends = self.ends if self._learns else {}
        horizon = pacing.horizon(partition, known, ends, engine.settings.label_wait)
        time_of = pacing.clock_of(engine.settings.time, scorer.decode_value)
        count, time = 0, self.progress[partition].time
        try:
            due = messages[: pacing.due(messages, time_of, horizon)]
            count = scorer.score(engine, learn_ahead, partition, due, results)
            time = pacing.next_time(messages[count : count + 2] or messages[-2:], time_of)
        except Interrupted as interruption:  # the decoder's, asked for a time
            results.interruption = interruption
        self._advance(partition, count, time)
        return messages[:count]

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
        self.ends = (
            {p: min(end, self.ends.get(p, 0)) for p, end in ends.items()} if self.hand else ends
        )

    def news(self) -> list[Progress]:
        """The progress that has not been handed out for a commit yet."""
        news = [new for key, new in self.progress.items() if new != self._committed.get(key)]
        self._committed |= self.progress
        return news
