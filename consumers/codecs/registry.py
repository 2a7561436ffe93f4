"""Asks a Schema Registry for schemas, and tells its faults from a record's.

Only the registry's own word that it has no such schema makes a dead letter. Whatever else goes
wrong, the same record is tried again later.
"""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode
from uuid import UUID

import msgspec

from streamnb.errors import BadInput, show

from ..kafka.port import Interrupted, Refused
from .schemas import Read, reader_for

if TYPE_CHECKING:
    from ..kafka.security.registry import Endpoint

TIMEOUT_SECONDS = 5.0
MAX_ANSWER_BYTES = 16 << 20
MAX_REFERENCES = 200
MAX_SCHEMAS = 1000  # kept in memory
NO_SUCH = (40401, 40402, 40403)  # subject, version, schema
# A replica can lag behind a new schema, so an unknown id is waited for, but only so often.
GRACE_SECONDS, GRACE_EVERY_SECONDS = 2.0, 60.0
# A worker commits and goes back to its group after asking for this long without a break.
STRETCH_SECONDS = 5.0
GUIDS = "/schemas/guids/"
CONTEXT = re.compile(r":\.[^:]*:")  # how a subject outside the default context begins

SchemaId = int | bytes  # a number, or the 16 bytes of a GUID


def named(id: SchemaId) -> str:
    return f"schema {UUID(bytes=id) if isinstance(id, bytes) else id}"


class NoSuchSchema(BadInput):
    """The registry's own word that it has none."""


class Reference(msgspec.Struct, frozen=True):
    name: str
    subject: str
    version: int


class Answer(msgspec.Struct, rename={"kind": "schemaType"}):
    schema: str | None = None
    kind: str | None = None
    subject: str | None = None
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
        self._readers: dict[tuple[SchemaId, str], Read] = {}
        # For a moment only: the id may yet be registered.
        self._unknown: dict[tuple[SchemaId, str], str] = {}
        self._unknown_since = self._grace_since = self._asked_at = self._asking_since = -math.inf

    def reader(self, id: SchemaId, subject: str = "") -> Read:
        """Each context numbers its own schemas, and the registry finds the context by `subject`."""
        read = self._readers.get((id, subject))
        if read is None:
            look_up = self._look_up if self._patience is None else self._wait_for
            read = look_up(id, subject)
            if len(self._readers) >= MAX_SCHEMAS:
                del self._readers[next(iter(self._readers))]
            self._readers[id, subject] = read
        return read

    def _wait_for(self, id: SchemaId, subject: str) -> Read:
        deadline = self._clock() + (self._patience or 0)
        while True:
            try:
                return self._look_up(id, subject)
            except Interrupted as failure:
                if self._clock() >= deadline:
                    raise Refused(f"{failure}: check --schema-registry, and try again") from None
                time.sleep(0.25)

    def _look_up(self, id: SchemaId, subject: str) -> Read:
        if isinstance(id, int) and id <= 0:
            raise BadInput(f"the record is not JSON, and {id} is not the id of a schema")
        now = self._clock()
        if now - self._unknown_since > 1:
            self._unknown, self._unknown_since = {}, now
        if (id, subject) in self._unknown:
            raise BadInput(self._unknown[id, subject])
        self._take_turn(now)
        try:
            answer = self._by_id(id, subject)
            kind, texts = answer.kind or "AVRO", dict[str, str]()
            if kind != "JSON":
                self._gather(answer, answer.subject or "", texts, set())
            return reader_for(named(id), kind, texts | {"": answer.schema or ""})
        except BadInput as error:
            if now - self._grace_since > GRACE_EVERY_SECONDS:
                self._grace_since = now
            if now - self._grace_since < GRACE_SECONDS:
                raise Interrupted(f"{error} yet") from None
            self._unknown[id, subject] = str(error)
            raise
        finally:
            self._asked_at = self._clock()

    def _take_turn(self, now: float) -> None:
        if now - self._asked_at > 0.5:
            self._asking_since = now
        elif now - self._asking_since > STRETCH_SECONDS:
            self._asking_since = now
            raise Interrupted("many schemas are being looked up in the Schema Registry")

    def _by_id(self, id: SchemaId, subject: str) -> Answer:
        if isinstance(id, bytes):
            return self._schema(f"{GUIDS}{UUID(bytes=id)}", {}, named(id))
        if subject:
            # Subjects may be named after records. Confluent's registry then goes by the id alone,
            # but others have to be asked so.
            with suppress(NoSuchSchema):
                return self._schema(f"/schemas/ids/{id}", {"subject": subject}, named(id))
        return self._schema(f"/schemas/ids/{id}", {}, named(id))

    def _gather(self, answer: Answer, parent: str, texts: dict[str, str], seen: set[str]) -> None:
        """Adds the schemas that this one refers to. They are in its context, unless they say."""
        for reference in answer.references or ():
            if reference.name not in seen:
                seen.add(reference.name)
                if len(seen) > MAX_REFERENCES:
                    raise BadInput(f"the schema refers to more than {MAX_REFERENCES} others")
                subject, version = reference.subject, reference.version
                if not CONTEXT.match(subject) and (context := CONTEXT.match(parent)):
                    subject = context[0] + subject
                path = f"/subjects/{quote(subject, safe='')}/versions/{version}"
                wanted = f"version {version} of {show(subject)}"
                found = self._schema(path, {"deleted": "true"}, wanted)
                self._gather(found, found.subject or subject, texts, seen)
                texts[reference.name] = found.schema or ""

    def _schema(self, path: str, query: dict[str, str], wanted: str) -> Answer:
        """Protobuf comes as a descriptor. Older registries fail if Avro is asked for so."""
        answer = self._ask(f"{path}?{urlencode(query)}".rstrip("?"), wanted)
        if answer.kind == "PROTOBUF":
            return self._ask(f"{path}?{urlencode(query | {'format': 'serialized'})}", wanted)
        return answer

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
            raise NoSuchSchema(f"the Schema Registry does not have {wanted}")
        if status == 404 and answer.error_code and self._readers and path.startswith(GUIDS):
            raise BadInput(f"the Schema Registry has no GUIDs, so it does not have {wanted}")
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
