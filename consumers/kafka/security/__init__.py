"""Client properties: one spelling for both clients, checked before anything connects.

No message here quotes a value that could be a secret.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from streamnb.errors import BadInput

from . import java, names
from .tokens import TOKENS, Tokens

if TYPE_CHECKING:
    from .registry import Endpoint

PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")


class Properties:
    """From (name, value) pairs in Java's spelling or librdkafka's. A later pair wins."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        given = dict(ours for pair in pairs for ours in java.translated(*names.canonical(*pair)))
        self.servers = given.pop("bootstrap.servers", None)
        self._registry = {
            name.removeprefix(names.REGISTRY): given.pop(name)
            for name in list(given)
            if name.startswith(names.REGISTRY)
        }
        self._kafka = given
        self._protocol = _choice(given, "security.protocol", PROTOCOLS, "PLAINTEXT")
        self._check_protocol()
        self._mechanism = self._check_login() if self._protocol.startswith("SASL") else None
        self._tls = None
        if self._protocol.endswith("SSL"):
            from .tls import context_for

            self._tls = context_for(given)

    def _check_protocol(self) -> None:
        """Both clients would drop these settings without a word, and connect in the clear."""
        for prefix, needed in (("sasl.", "SASL"), ("ssl.", "SSL")):
            for name in self._kafka:
                is_file_or_login = name.endswith(
                    (".location", ".username", ".client.id", ".region")
                )
                if name.startswith(prefix) and is_file_or_login and needed not in self._protocol:
                    fitting = " or ".join(each for each in PROTOCOLS[::-1] if needed in each)
                    raise BadInput(
                        f"{name} does nothing with security.protocol={self._protocol}: "
                        f"set security.protocol to {fitting}"
                    )

    def _check_login(self) -> str:
        mechanism = _choice(self._kafka, "sasl.mechanism", tuple(names.LOGINS), None)
        own = names.LOGINS[mechanism]
        for name in sorted(self._kafka.keys() & (names.PASSWORD | names.TOKEN_LOGINS) - own):
            raise BadInput(f"{name} does nothing with sasl.mechanism={mechanism}: remove it")
        for name in ("sasl.username", "sasl.password"):
            if name in own and not self._kafka.get(name):
                raise BadInput(f"security.protocol={self._protocol} needs {name}: set it")
        return mechanism

    def _tokens(self, servers: str) -> Tokens | None:
        if self._mechanism == "OAUTHBEARER":
            from .oauth import oauth_tokens

            return oauth_tokens(self._kafka)
        if self._mechanism == "AWS_MSK_IAM":
            from .aws import aws_tokens

            return aws_tokens(self._kafka.get(names.AWS_REGION), servers)
        return None

    def for_client(self, client: str, servers: str = "") -> dict[str, Any]:
        """The settings for `clients.connect`."""
        settings: dict[str, Any] = {
            name: int(value) if name in names.NUMBERS else value
            for name, value in self._kafka.items()
            if name not in names.TLS or (self._tls and client == "confluent-kafka")
            if name not in names.TOKEN_LOGINS
        }
        if tokens := self._tokens(servers):
            settings |= {"sasl.mechanism": "OAUTHBEARER", TOKENS: tokens}
        if client == "confluent-kafka":
            return {names.LIBRDKAFKA.get(name, name): value for name, value in settings.items()}
        if settings.get("compression.type") == "none":
            del settings["compression.type"]
        if self._tls:
            settings["ssl.context"] = self._tls
        return {names.KAFKA_PYTHON.get(name, name): value for name, value in settings.items()}

    def registry(self, urls: str | None = None) -> list[Endpoint]:
        """Where the Schema Registry is, if anywhere. `urls` wins over schema.registry.url."""
        from .registry import endpoints

        return endpoints(urls or self._registry.get("url", ""), self._registry)


def _choice(given: dict[str, str], name: str, choices: tuple[str, ...], default: str | None) -> str:
    value = given.get(name, default or "").upper()
    if value not in choices:
        raise BadInput(f"{name} must be one of {', '.join(choices)}")
    if name in given:
        given[name] = value
    return value
