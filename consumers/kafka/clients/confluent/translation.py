"""confluent-kafka's errors and partitions, in the port's terms."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from confluent_kafka import KafkaError, KafkaException, TopicPartition

from ... import port
from ...port import Partition
from .. import advice
from ..batches import TooLarge

REFUSALS = {
    "_INVALID_ARG",
    "_NOT_IMPLEMENTED",
    "_UNSUPPORTED_FEATURE",
    "INVALID_RECORD",
    "INVALID_SESSION_TIMEOUT",
    "INVALID_TRANSACTION_TIMEOUT",
    "SASL_AUTHENTICATION_FAILED",
    "TOPIC_EXCEPTION",
}
CUT_SHORT = re.compile("Local: |Disconnected|send failed|Failed to acquire|no token|has expired")


def failure_of(error: KafkaError, context: str = "") -> port.KafkaFailure:
    text = f"{error.str()}{context}"
    # A fatal error hides its own code behind _FATAL.
    if error.name() == "FENCED_INSTANCE_ID" or "Static consumer fenced" in text:
        return port.Replaced(text)
    if error.name() == "INCONSISTENT_GROUP_PROTOCOL":
        return port.Mismatched(text)
    if error.name() in ("INVALID_CONFIG", "INVALID_REPLICATION_FACTOR", "POLICY_VIOLATION"):
        return port.Unfit(text)
    if error.name() in ("_AUTO_OFFSET_RESET", "OFFSET_OUT_OF_RANGE"):
        return port.OutOfRange(text)
    # This code also stands for a connection that ended, or a token that was late, during a login.
    if error.name() == "_AUTHENTICATION" and not CUT_SHORT.search(text):
        return port.Refused(advice.LOGIN.format(text))
    if error.name().endswith("_AUTHORIZATION_FAILED"):
        return port.Refused(advice.ACL.format(text))
    if advice.is_distrust(text):
        return port.Refused(advice.TLS.format(text))
    if error.name() in ("MSG_SIZE_TOO_LARGE", "RECORD_LIST_TOO_LARGE"):
        return TooLarge(text)
    return port.Refused(text) if error.name() in REFUSALS else port.Interrupted(text)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except KafkaException as exception:
        raise failure_of(exception.args[0]) from exception
    except SystemError as broken:
        # The client runs a delivery callback while a fatal error is pending.
        cause = broken.__cause__
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KafkaException):
            raise failure_of(cause.args[0]) from cause
        raise
    except TimeoutError as exception:
        raise port.Interrupted("the cluster did not answer in time") from exception


def as_listed(partitions: Collection[Partition]) -> list[TopicPartition]:
    return [TopicPartition(*partition) for partition in partitions]
