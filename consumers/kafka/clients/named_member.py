"""A member with an instance name, which gives way only to another process.

Kafka also fences a member that sends one join twice, as both clients do when a coordinator fails,
and nothing in the group says whose a join was. So a fenced member takes its name back at once. If
it is soon fenced again, it watches: a join of its own lapses with its session, and a rival stays.
"""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from ..port import Assignment, Committed, Interrupted, Member, Partition, Polled, Replaced
from .waiting import on_a_thread

SOON_SECONDS = 60.0
LOOK_SECONDS = 0.25


class Holder(NamedTuple):
    member_id: str
    is_stable: bool  # during a rebalance, a session does not lapse


@contextmanager
def left_to_the_member() -> Iterator[None]:
    """For a producer that hears of a fence. The member's next poll finds out whose it is."""
    try:
        yield
    except Replaced as fence:
        raise Interrupted(str(fence)) from None


class NamedMember:
    def __init__(
        self, join: Callable[[], Member], holder: Callable[[], Holder | None], session_ms: int
    ) -> None:
        self._join, self._holder = join, holder
        self._lapse_seconds = 1.2 * session_ms / 1000
        self._member = join()
        self._is_fenced = self._is_watching = False
        self._taken_back_at = float("-inf")
        self._watched: tuple[Holder, float] | None = None  # and since when
        self.assignment: Assignment | None = None

    @contextmanager
    def _unless_fenced(self) -> Iterator[Member]:
        try:
            if not self._is_fenced:
                yield self._member
                return
        except Replaced:
            self._is_fenced = True
        raise Interrupted("Kafka has fenced this member of the group")

    def poll(self, limit: int, timeout: float) -> Polled:
        if not self._is_fenced:
            try:
                return self._member.poll(limit, timeout)
            except Replaced:
                self._is_fenced = True
            finally:
                self.assignment = None if self._is_fenced else self._member.assignment
        self.assignment = None
        is_soon = time.monotonic() - self._taken_back_at < SOON_SECONDS
        if self._is_watching or is_soon:
            self._is_watching = self._is_held()
        if not self._is_watching:
            fenced, self._member = self._member, self._join()
            self._is_fenced, self._taken_back_at = False, time.monotonic()
            on_a_thread(fenced.close)
        return {}

    def _is_held(self) -> bool:
        """Raises Replaced once one holder has been seen, without a break, for over a session."""
        watched, self._watched, self._is_watching = self._watched, None, True
        if (holder := self._holder()) is None:
            return False
        if holder.is_stable:
            self._watched = (
                watched if watched and watched[0] == holder else (holder, time.monotonic())
            )
            if time.monotonic() - self._watched[1] > self._lapse_seconds:
                raise Replaced(f"the name is now held by {holder.member_id}")
        time.sleep(LOOK_SECONDS)
        return True

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        with self._unless_fenced() as member:
            member.read_from(offsets)

    def position(self, partition: Partition) -> int:
        with self._unless_fenced() as member:
            return member.position(partition)

    def committed(self, partitions: Collection[Partition]) -> dict[Partition, Committed]:
        with self._unless_fenced() as member:
            return member.committed(partitions)

    def pause(self, partitions: Collection[Partition]) -> None:
        with self._unless_fenced() as member:
            member.pause(partitions)

    def resume(self, partitions: Collection[Partition]) -> None:
        with self._unless_fenced() as member:
            member.resume(partitions)

    def close(self) -> None:
        self._member.close()
