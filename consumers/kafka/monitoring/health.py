"""Whether a worker should be restarted, and whether it is doing its job."""

import time

from .status import Status

# With Kafka away, one turn of the loop can take half a minute. A restart would not help.
STUCK_SECONDS = 300
SLOW_SECONDS = 15


def is_alive(status: Status) -> bool:
    """A restore takes as long as the state is large, and a restart would only begin it again."""
    return status.phase == "restoring" or seconds_in_turn(status) < STUCK_SECONDS


def is_ready(status: Status) -> bool:
    return status.is_ready and seconds_in_turn(status) < SLOW_SECONDS


def seconds_in_turn(status: Status) -> float:
    return 0 if status.stepped_at is None else time.time() - status.stepped_at
