"""Stream time, which follows the records but does not trust any one of them."""

from __future__ import annotations

from typing import Any

# A record moves the clock by itself only if it is within this share of the wait.
SLACK = 1.0 / 64
# A longer step forward needs this many records in a row to agree.
WITNESSES = 5
# A clock that this many records in a row find a whole wait ahead was set wrongly.
DISSENTERS = 10_000


class Clock:
    """`now` is in seconds from an arbitrary start, and never goes back."""

    def __init__(self, wait: float) -> None:
        self.wait = wait
        self.now = 0.0
        self.started = False
        self.latest = 0.0  # the record time that `now` stands for
        self.ahead: list[tuple[float, str | None]] = []
        self.behind = 0

    def advance(self, time: float, id: str | None) -> list[str | None] | None:
        """Takes a record's time. After a jump, gives the ids that came in ahead of the clock."""
        step = time - self.latest
        if self.started and abs(step) <= self.wait * SLACK:
            if step > 0:
                self.move_to(time)
            if self.ahead:
                self.ahead = []
            self.behind = 0
        elif self.started and step < 0:
            if -step > self.wait:
                self.behind += 1
            if self.behind >= DISSENTERS:
                self.latest, self.behind = time, 0
        else:
            self.ahead.append((time, id))
            if len(self.ahead) >= WITNESSES:
                return self.jump()
        return None

    def jump(self) -> list[str | None] | None:
        """Moves only as far as all the witnesses agree."""
        ids = [witness[1] for witness in self.ahead]
        times = sorted([witness[0] for witness in self.ahead])
        if not self.started:
            self.started, self.latest = True, times[0]
        self.move_to(max([time for time in times if time - times[0] <= self.wait * SLACK]))
        self.ahead = [witness for witness in self.ahead if witness[0] > self.latest]
        self.behind = 0
        return ids

    def move_to(self, time: float) -> None:
        # Capped, so that a jump to an absurd date costs `now` none of its precision.
        self.now += min(time - self.latest, 2 * self.wait)
        self.latest = time

    def to_state(self) -> tuple[Any, ...]:
        return self.now, self.started, self.latest, list(self.ahead), self.behind

    def restore(self, state: tuple[Any, ...]) -> None:
        self.now, self.started, self.latest, ahead, self.behind = state
        self.ahead = list(ahead)
