"""Tokens for a login by OAUTHBEARER, kept fresh for all of a process's connections."""

import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from ..port import Interrupted, KafkaFailure

log = logging.getLogger(__name__)

TOKENS = "sasl.oauthbearer.tokens"  # the setting that hands a `Tokens` to either client
LAST_SECONDS = 1.0  # a token this near its end could expire on its way to the broker


class Token(NamedTuple):
    value: str
    expires: float  # seconds since 1970

    def __repr__(self) -> str:
        return f"Token(expires={self.expires})"


class Tokens:
    """Renews a token from half its life on, in the background, so that a slow issuer stops nothing.

    `issue` raises Interrupted if it may work later, and Refused if not.
    """

    def __init__(
        self,
        issue: Callable[[], Token],
        extensions: dict[str, str] | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.extensions = extensions or {}
        self._issue, self._clock = issue, clock
        self._token = Token("", 0)
        self._renew_at = 0.0
        self._lock = threading.Lock()

    def current(self) -> Token:
        with self._lock:
            if self._clock() > self._token.expires - LAST_SECONDS:
                self._renew()
            elif self._clock() > self._renew_at:
                self._put_off()
                threading.Thread(target=self._renew_early, name="token", daemon=True).start()
            return self._token

    def _renew(self) -> None:
        token = self._issue()
        if self._clock() > token.expires - LAST_SECONDS:
            raise Interrupted("the token for Kafka had expired when it came: check the clocks")
        self._token = token
        self._put_off()

    def _renew_early(self) -> None:
        try:
            self._renew()
        except KafkaFailure as failure:
            log.warning("going on with the last token for Kafka: %s", failure)

    def _put_off(self) -> None:
        self._renew_at = (self._clock() + self._token.expires) / 2
