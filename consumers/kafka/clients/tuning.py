"""What both clients are tuned to, under the names that they share."""

import gc

# Seconds that a question to the cluster, and a step of a transaction, may take.
ASK_SECONDS = 5.0
SEND_SECONDS = 10.0

COMMON = {
    "client.id": "streamnb",
    "retry.backoff.ms": 10,
    "reconnect.backoff.max.ms": 1000,
    "receive.message.max.bytes": 256 << 20,  # which also bounds what a compressed batch may hold
}
MEMBER = {"session.timeout.ms": 10_000, "heartbeat.interval.ms": 1000}
PRODUCER = {"linger.ms": 1}

# A seek waits for the fetch in flight, so this also bounds the cost of one.
FETCH_WAIT_MS = 100
# How soon a client notices new partitions, and the heir of a leader that hangs.
METADATA_AGE_MS = 1000
# How long a broker may be silent before another is tried. Kafka itself drops it after 9 s.
SILENCE_MS = 4000
# Brokers allow no more by default.
LONGEST_TRANSACTION_MS = 900_000
# For a command that may run over a slow link, and is in no hurry when a broker hangs.
PATIENT = {"request.timeout.ms": 30_000}


def collect_less_often() -> None:
    """For a process of its own. By default the collector walks each batch many times over."""
    gc.freeze()
    gc.set_threshold(50_000)


def transactions(size: int) -> dict[str, int]:
    """Ten seconds, and one more for each 5 MB of a transaction known to be large."""
    return {"transaction.timeout.ms": min(10_000 + size // 5000, LONGEST_TRANSACTION_MS)}
