"""Why a broker turned kafka-python away. On first contact it only logs that, and times out."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import errors

from ..port import Refused
from . import advice


@contextmanager
def refusal_named() -> Iterator[None]:
    refusals: list[str] = []
    hang_ups = 0

    def note(record: logging.LogRecord) -> bool:
        nonlocal hang_ups
        arguments: Any = record.args
        if record.msg == "%s: Connection lost: %s":
            connection, error = arguments
            refusals.extend(filter(None, map(refusal, [error, error.__context__, *error.args])))
            was_logging_in = connection.sasl_enabled and connection.broker_version is not None
            hang_ups += was_logging_in and "socket disconnected" in str(error)
        return True

    log = logging.getLogger("kafka.net.connection")
    log.addFilter(note)
    try:
        yield
    except errors.KafkaTimeoutError:
        if refusals:
            raise Refused(refusals[-1]) from None
        # The client drops an answer that comes together with the end of the connection.
        if hang_ups > 1:
            raise Refused(advice.LOGIN.format("the broker hung up on each attempt")) from None
        raise
    finally:
        log.removeFilter(note)


def refusal(cause: object) -> str | None:
    if isinstance(
        cause, errors.SaslAuthenticationFailedError | errors.UnsupportedSaslMechanismError
    ):
        return advice.LOGIN.format(cause)
    if isinstance(cause, ssl.SSLCertVerificationError) or advice.is_alert(str(cause)):
        return advice.TLS.format(cause)
    return None
