"""Asks a Schema Registry for schemas, and tells its faults from a record's.

Only the registry's own word that it has no such schema makes a dead letter. Whatever else goes
wrong, the same record is tried again later.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec

from streamnb.errors import BadInput, show

from ..port import Interrupted, Refused
from .schemas import Read, reader_for

if TYPE_CHECKING:
    from ..security.registry import Endpoint

TIMEOUT_SECONDS = 5.0
MAX_ANSWER_BYTES = 16 << 20
MAX_REFERENCES = 200
MAX_SCHEMAS = 1000  # kept in memory
NO_SUCH = (40401, 40402, 40403)  # subject, version, schema
# A replica can lag behind a new schema, so an unknown id is waited for, but only so often.
GRACE_SECONDS, GRACE_EVERY_SECONDS = 2.0, 60.0
# A worker commits and goes back to its group after asking for this long without a break.
STRETCH_SECONDS = 5.0


class Reference(msgspec.Struct, frozen=True):
    subject: str
    version: int


class Answer(msgspec.Struct, rename={"kind": "schemaType"}):
    schema: str | None = None
    kind: str | None = None
    references: list[Reference] | None = None
    error_code: int | None = None


class Registry:
    """With `patience`, an outage is waited out here for so many seconds, and is then final."""

    def __init__(
        self,
        endpoints: Sequence[Endpoint],
        patience: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._endpoints = list(endpoints)
        self._patience = patience
        self._clock = clock
        self._readers: dict[int, Read] = {}
        self._unknown: dict[int, str] = {}  # for a moment only: the id may yet be registered
        self._unknown_since = self._grace_since = self._asked_at = self._asking_since = -math.inf

    def reader(self, number: int) -> Read:
        read = self._readers.get(number)
        if read is None:
            read = self._look_up(number) if self._patience is None else self._wait_for(number)
            if len(self._readers) >= MAX_SCHEMAS:
                del self._readers[next(iter(self._readers))]
            self._readers[number] = read
        return read

    def _wait_for(self, number: int) -> Read:
        deadline = self._clock() + (self._patience or 0)
        while True:
            try:
                return self._look_up(number)
            except Interrupted as failure:
                if self._clock() >= deadline:
                    raise Refused(f"{failure}: check --schema-registry, and try again") from None
                time.sleep(0.25)

    def _look_up(self, number: int) -> Read:
        if number <= 0:
            raise BadInput(f"the record is not JSON, and {number} is not the id of a schema")
        now = self._clock()
        if now - self._unknown_since > 1:
            self._unknown, self._unknown_since = {}, now
        if number in self._unknown:
            raise BadInput(self._unknown[number])
        self._take_turn(now)
        try:
            answer = self._ask(f"/schemas/ids/{number}", f"schema {number}")
            kind = answer.kind or "AVRO"
            return reader_for(number, kind, self._texts(answer, set()) if kind == "AVRO" else [])
        except BadInput as error:
            if now - self._grace_since > GRACE_EVERY_SECONDS:
                self._grace_since = now
            if now - self._grace_since < GRACE_SECONDS:
                raise Interrupted(f"{error} yet") from None
            self._unknown[number] = str(error)
            raise
        finally:
            self._asked_at = self._clock()

    def _take_turn(self, now: float) -> None:
        if now - self._asked_at > 0.5:
            self._asking_since = now
        elif now - self._asking_since > STRETCH_SECONDS:
            self._asking_since = now
            raise Interrupted("many schemas are being looked up in the Schema Registry")

    def _texts(self, answer: Answer, seen: set[Reference]) -> list[str]:
        texts = []
        for reference in answer.references or ():
            if reference not in seen:
                seen.add(reference)
                if len(seen) > MAX_REFERENCES:
                    raise BadInput(f"the schema refers to more than {MAX_REFERENCES} others")
                subject, version = reference.subject, reference.version
                path = f"/subjects/{quote(subject, safe='')}/versions/{version}?deleted=true"
                texts += self._texts(self._ask(path, f"version {version} of {show(subject)}"), seen)
        return [*texts, answer.schema or ""]

    def _ask(self, path: str, wanted: str) -> Answer:
        """Of several addresses, one that fails goes last."""
        endpoint = self._endpoints[0]
        try:
            return self._answer(endpoint, path, wanted)
        except Interrupted:
            self._endpoints = [*self._endpoints[1:], endpoint]
            raise

    def _answer(self, endpoint: Endpoint, path: str, wanted: str) -> Answer:
        status, body = fetch(endpoint, path)
        answer = Answer()
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            answer = msgspec.json.decode(body, type=Answer)
        if status == 200 and answer.schema is not None:
            return answer
        if status == 404 and answer.error_code in NO_SUCH:
            raise BadInput(f"the Schema Registry does not have {wanted}")
        # With a login that has worked, this is a record that names someone else's schema.
        if status == 403 and answer.error_code and self._readers:
            raise BadInput(f"the Schema Registry does not let this user read {wanted}")
        if status in (401, 403):
            raise Refused(
                f"the Schema Registry at {endpoint} refused to give {wanted} (HTTP {status}): "
                "check basic.auth.user.info, and what that user may read"
            )
        raise Interrupted(f"the Schema Registry at {endpoint} gave HTTP {status} and no schema")


def fetch(endpoint: Endpoint, path: str) -> tuple[int, bytes]:
    """Follows no redirect, so that the login goes only where the user sent it."""
    import ssl
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    host, port, context = endpoint.host, endpoint.port, endpoint.tls
    try:
        with closing(
            HTTPSConnection(host, port, timeout=TIMEOUT_SECONDS, context=context)
            if context
            else HTTPConnection(host, port, timeout=TIMEOUT_SECONDS)
        ) as connection:
            connection.request("GET", endpoint.path + path, headers=endpoint.headers)
            response = connection.getresponse()
            return response.status, response.read(MAX_ANSWER_BYTES)
    except ssl.SSLCertVerificationError as error:
        raise Refused(
            f"the certificate of the Schema Registry at {endpoint} is not trusted "
            f"({error.verify_message}): check schema.registry.ssl.ca.location"
        ) from None
    except (OSError, HTTPException) as error:
        problem = getattr(error, "strerror", None) or type(error).__name__
        raise Interrupted(f"the Schema Registry at {endpoint} did not answer ({problem})") from None
