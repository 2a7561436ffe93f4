"""Which client properties there are. Any other is refused, since it could break the promise."""

from __future__ import annotations

import difflib
import os
import re

from streamnb.errors import BadInput

REGISTRY = "schema.registry."
OAUTH = "sasl.oauthbearer."
AWS_REGION = "sasl.aws.region"

# The properties of each mechanism.
PASSWORD = {"sasl.username", "sasl.password"}
LOGINS = {
    "PLAIN": PASSWORD,
    "SCRAM-SHA-256": PASSWORD,
    "SCRAM-SHA-512": PASSWORD,
    "OAUTHBEARER": {
        *(OAUTH + name for name in ("token.endpoint.url", "client.id", "client.secret")),
        *(OAUTH + "scope", OAUTH + "extensions", OAUTH + "method", "https.ca.location"),
    },
    "AWS_MSK_IAM": {AWS_REGION},
}
TOKEN_LOGINS = LOGINS["OAUTHBEARER"] | LOGINS["AWS_MSK_IAM"]

TLS = {
    "ssl.ca.location",
    "ssl.certificate.location",
    "ssl.key.location",
    "ssl.key.password",
    "ssl.endpoint.identification.algorithm",
    "enable.ssl.certificate.verification",
}
NUMBERS = {
    "batch.size",
    "connections.max.idle.ms",
    "fetch.max.bytes",
    "fetch.max.wait.ms",
    "fetch.min.bytes",
    "heartbeat.interval.ms",
    "linger.ms",
    "max.partition.fetch.bytes",
    "max.poll.interval.ms",
    "reconnect.backoff.max.ms",
    "reconnect.backoff.ms",
    "receive.message.max.bytes",
    "request.timeout.ms",
    "retry.backoff.ms",
    "session.timeout.ms",
    "transaction.timeout.ms",
}
CHOICES = {
    "client.dns.lookup": ("use_all_dns_ips", "resolve_canonical_bootstrap_servers_only"),
    "compression.type": ("none", "gzip", "snappy", "lz4", "zstd"),
    "enable.ssl.certificate.verification": ("true", "false"),
    OAUTH + "method": ("oidc",),
    "ssl.endpoint.identification.algorithm": ("https", "none"),
}
JAVA_TLS = {
    "ssl.truststore.location",
    "ssl.keystore.location",
    # Refused, with the fix.
    *("ssl.truststore.certificates", "ssl.keystore.key", "ssl.keystore.certificate.chain"),
    *("ssl.ca.pem", "ssl.certificate.pem", "ssl.key.pem"),
}
KNOWN = {
    *("bootstrap.servers", "client.id", "client.rack", "security.protocol"),
    *("sasl.mechanism", "sasl.jaas.config", *PASSWORD, *TOKEN_LOGINS),
    *("sasl.login.callback.handler.class", "sasl.client.callback.handler.class"),
    *(TLS | JAVA_TLS | NUMBERS | set(CHOICES)),
    *(REGISTRY + name for name in TLS | JAVA_TLS),
    *(REGISTRY + name for name in ("url", "basic.auth.user.info", "bearer.auth.token")),
}
ALIASES = {
    "auto.commit.enable": "enable.auto.commit",
    "basic.auth.user.info": REGISTRY + "basic.auth.user.info",
    "bearer.auth.token": REGISTRY + "bearer.auth.token",
    "compression.codec": "compression.type",
    "fetch.message.max.bytes": "max.partition.fetch.bytes",
    "fetch.wait.max.ms": "fetch.max.wait.ms",
    "metadata.broker.list": "bootstrap.servers",
    "queue.buffering.max.ms": "linger.ms",
    "request.required.acks": "acks",
    "sasl.mechanisms": "sasl.mechanism",
    OAUTH + "client.credentials.client.id": OAUTH + "client.id",
    OAUTH + "client.credentials.client.secret": OAUTH + "client.secret",
    "sasl.plain.password": "sasl.password",
    "sasl.plain.username": "sasl.username",
    "ssl.cafile": "ssl.ca.location",
    "ssl.certfile": "ssl.certificate.location",
    "ssl.keyfile": "ssl.key.location",
    "ssl.password": "ssl.key.password",
}
LIBRDKAFKA = {"fetch.max.wait.ms": "fetch.wait.max.ms"}
KAFKA_PYTHON = {"sasl.username": "sasl.plain.username", "sasl.password": "sasl.plain.password"}

# Found in most Java clients' files, and with nothing to set here.
NEEDLESS = re.compile(
    r"(key|value)\.(de)?serializer|config\.providers.*|(schema\.registry\.)?"
    r"(ssl\.(trust|key)store\.(type|password)|(basic|bearer)\.auth\.credentials\.source)"
)
# What the promise rests on: the values that say the same as the worker, and why no other will do.
FIXED = {
    "acks": (("all", "-1"), "a result could be lost"),
    "allow.auto.create.topics": (("false",), "a topic could be made with the wrong settings"),
    "auto.offset.reset": (("none", "error"), "records could be skipped or learned again"),
    "enable.auto.commit": (("false",), "offsets are committed in the worker's transactions"),
    "enable.idempotence": (("true",), "a result could be written twice"),
    "group.id": ((), "--app names the group"),
    "group.instance.id": ((), "--instance names the member"),
    "group.protocol": (("classic",), "the worker's fencing rests on the classic protocol"),
    "isolation.level": (("read_committed",), "aborted records would be learned"),
    "metadata.max.age.ms": ((), "new partitions must be seen soon"),
    "partition.assignment.strategy": (("range",), "workers must hand over all partitions at once"),
    "transactional.id": ((), "--app and --instance name the transactions"),
}
VARIABLE = re.compile(r"\$\{env:(\w+)\}")


def canonical(spelled: str, value: str) -> tuple[str | None, str]:
    """The property's one name, or None if it changes nothing, and its checked value."""
    name = re.sub("[_-]", ".", spelled.strip().lower())
    name = ALIASES.get(name, name)
    if NEEDLESS.fullmatch(name):
        return None, ""
    if name not in KNOWN and name not in FIXED:
        raise unknown(name)
    value = VARIABLE.sub(lambda found: variable(name, found[1]), value).strip()
    if name in FIXED:
        allowed, reason = FIXED[name]
        if value.lower() not in allowed:
            raise BadInput(f"the client property {name} cannot be set, since {reason}: remove it")
        return None, ""
    if name in NUMBERS and not re.fullmatch("[0-9]{1,9}", value):
        raise BadInput(f"the client property {name} must be a whole number of up to 9 digits")
    if choices := CHOICES.get(name.removeprefix(REGISTRY)):
        # Java turns the check of the host's name off with an empty value.
        value = value.lower() or "none"
        if value not in choices:
            raise BadInput(f"the client property {name} must be one of {', '.join(choices)}")
    if not value.replace("\n", "").replace("\r", "").replace("\t", "").isprintable():
        raise BadInput(f"the client property {name} holds a control character")
    return name, value


def variable(name: str, wanted: str) -> str:
    if wanted not in os.environ:
        raise BadInput(f"the client property {name} needs the variable {wanted}, which is not set")
    return os.environ[wanted]


def unknown(name: str) -> BadInput:
    if name in ("username", "password", "clientid", "clientsecret") or name.endswith("loginmodule"):
        return BadInput("sasl.jaas.config is split over lines: end each but the last with \\")
    close = difflib.get_close_matches(name, KNOWN, 1, 0.8)
    fix = f"did you mean {close[0]}?" if close else "remove it, or see docs/security.md"
    # What does not look like a name may be a password that slipped on to a line of its own.
    is_name = re.fullmatch(r"[a-z]+(\.[a-z0-9]+)+", name) or name in ("debug", "retries")
    return BadInput(f"{name if is_name else 'a name'} is not among the client properties: {fix}")
