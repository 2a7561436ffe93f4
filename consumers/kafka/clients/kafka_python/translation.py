"""kafka-python's errors and partitions, in the port's terms."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from kafka import TopicPartition, errors

from ... import port
from ...port import Partition
from .. import advice
from ..batches import TooLarge
from ..waiting import within
from . import patches

UNFIT = (
    errors.InvalidConfigurationError,
    errors.InvalidReplicationFactorError,
    errors.PolicyViolationError,
)
LOGIN_REFUSALS = errors.SaslAuthenticationFailedError, errors.UnsupportedSaslMechanismError
REFUSALS = (
    *LOGIN_REFUSALS,
    errors.CorruptRecordError,  # after which the client reads nothing more, and says nothing
    errors.IncompatibleBrokerVersion,
    errors.InvalidRecordError,
    errors.InvalidSessionTimeoutError,
    errors.InvalidTopicError,
    errors.InvalidTransactionTimeoutError,
    errors.KafkaConfigurationError,
    errors.UnsupportedCodecError,
)


def failure_of(error: BaseException, context: str = "") -> port.KafkaFailure:
    text = f"{error}{context}"
    if isinstance(error, errors.FencedInstanceIdError):
        return port.Replaced(text)
    if isinstance(error, errors.InconsistentGroupProtocolError):
        return port.Mismatched(text)
    if isinstance(error, UNFIT):
        return port.Unfit(text)
    if isinstance(error, errors.OffsetOutOfRangeError | errors.LogTruncationError):
        return port.OutOfRange(text)
    if isinstance(error, errors.AuthorizationError):
        return port.Refused(advice.ACL.format(text))
    if isinstance(error, errors.MessageSizeTooLargeError | errors.RecordListTooLargeError):
        return TooLarge(text)
    return port.Refused(text) if isinstance(error, REFUSALS) else port.Interrupted(text)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except (errors.KafkaError, OSError) as error:
        raise failure_of(error) from error


def bounded(seconds: float, call: Callable[..., Any], *args: Any) -> Any:
    with translated():
        return within(seconds, call, *args)


def as_listed(partitions: Collection[Partition]) -> list[TopicPartition]:
    return [TopicPartition(*partition) for partition in partitions]


@contextmanager
def refusal_named() -> Iterator[None]:
    """For first contact, where a broker that turns the client away shows only as a timeout."""
    ends: list[BaseException] = []
    patches.watchers.append(ends.append)
    try:
        yield
    except errors.KafkaTimeoutError as timeout:
        for end in ends:
            if isinstance(end, LOGIN_REFUSALS):
                raise port.Refused(advice.LOGIN.format(end)) from None
            if advice.is_distrust(str(end)):
                raise port.Refused(advice.TLS.format(end)) from None
        if ends:
            raise port.Interrupted(f"{timeout}, after {ends[-1]}") from None
        raise
    finally:
        patches.watchers.remove(ends.append)
