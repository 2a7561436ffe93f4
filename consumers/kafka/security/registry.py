"""A Schema Registry's address and login."""

from __future__ import annotations

import ssl
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from streamnb.errors import BadInput

from .names import REGISTRY
from .tls import context_for


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    path: str
    tls: ssl.SSLContext | None
    headers: dict[str, str] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def endpoints(urls: str, given: dict[str, str]) -> list[Endpoint]:
    return [endpoint(url.strip(), given) for url in urls.split(",") if url.strip()]


def endpoint(url: str, given: dict[str, str]) -> Endpoint:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        # An @ further on is a password that was cut at a slash, and would be taken for the host.
        is_clean = "@" not in parts.path + parts.query + parts.fragment and " " not in host
        if parts.scheme not in ("http", "https") or not host or not is_clean:
            raise ValueError
    except ValueError:
        raise BadInput(
            "the Schema Registry's address must be like https://registry:8081. A password with "
            "punctuation is best given as basic.auth.user.info=USER:PASSWORD"
        ) from None
    headers = {"Accept": "application/vnd.schemaregistry.v1+json, application/json"}
    login = given.get("basic.auth.user.info")
    if parts.username is not None:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    if login:
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    elif token := given.get("bearer.auth.token"):
        headers["Authorization"] = f"Bearer {quote(token, safe='+/=')}"
    tls = context_for(given, REGISTRY) if parts.scheme == "https" else None
    path = quote(parts.path.rstrip("/"), safe="/%:")
    return Endpoint(host, port or (443 if tls else 80), path, tls, headers)
