"""TLS from client properties."""

from __future__ import annotations

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from streamnb.errors import BadInput


def context_for(given: dict[str, str], prefix: str = "") -> ssl.SSLContext:
    """librdkafka makes its own, but this one finds a bad file first, and names it."""
    for name in given:
        if name.endswith(".location"):
            given[name] = os.path.expanduser(given[name])
    context = trusting(given.get("ssl.ca.location"), f"{prefix}ssl.ca.location")
    verifies = given.get("enable.ssl.certificate.verification") != "false"
    context.check_hostname = (
        verifies and given.get("ssl.endpoint.identification.algorithm") != "none"
    )
    context.verify_mode = ssl.CERT_REQUIRED if verifies else ssl.CERT_NONE

    certificate, key = given.get("ssl.certificate.location"), given.get("ssl.key.location")
    if key and not certificate:
        raise BadInput(f"{prefix}ssl.key.location needs {prefix}ssl.certificate.location: set it")
    if certificate:
        given["ssl.key.location"] = key or certificate
        expected = f"a PEM certificate and its key, which {prefix}ssl.key.password opens"
        with blaming(f"{prefix}ssl.certificate.location or {prefix}ssl.key.location", expected):
            # With no password at all, OpenSSL would wait for one on the terminal.
            context.load_cert_chain(certificate, key or None, given.get("ssl.key.password", ""))
    return context


def trusting(authority: str | None, name: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with blaming(name, "a PEM file of certificates"):
        if authority is None or authority == "probe":  # librdkafka's word for the system's
            context.load_default_certs()
        elif os.path.isdir(path := os.path.expanduser(authority)):
            context.load_verify_locations(capath=path)
        else:
            context.load_verify_locations(cafile=path)
    return context


@contextmanager
def blaming(names: str, expected: str) -> Iterator[None]:
    try:
        yield
    except (ssl.SSLError, ValueError):
        raise BadInput(f"{names} cannot be used: expected {expected}") from None
    except OSError as error:
        raise BadInput(f"{names} cannot be read: {error.strerror}") from None
