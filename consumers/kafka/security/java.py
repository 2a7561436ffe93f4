"""Java's properties files, and its ways to name a login and certificates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from streamnb.errors import BadInput

from .names import OAUTH

MAX_FILE_BYTES = 1 << 20
UP_TO_VALUE = re.compile(r"\A\s*sasl\.password\s*[=:]?")
JAAS_OPTION = re.compile(r"""(?<![\w.])([\w.]+)\s*=\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s;"']+)""")
HANDLERS = (".OAuthBearerLoginCallbackHandler", ".IAMClientCallbackHandler")
OAUTH_OPTIONS = {"clientId": "client.id", "clientSecret": "client.secret", "scope": "scope"}
INLINE = {
    "ssl.truststore.certificates": "ssl.ca.location",
    "ssl.ca.pem": "ssl.ca.location",
    "ssl.keystore.certificate.chain": "ssl.certificate.location",
    "ssl.certificate.pem": "ssl.certificate.location",
    "ssl.keystore.key": "ssl.key.location",
    "ssl.key.pem": "ssl.key.location",
}


def read_properties(path: str) -> list[tuple[str, str]]:
    import javaproperties

    try:
        entries = list(javaproperties.parse(beginning(path).decode("utf-8-sig")))
    except ValueError:
        raise BadInput(f"{path} is not a properties file in UTF-8") from None
    return [
        # Only librdkafka's files have this name, and in them a backslash is only a backslash.
        (e.key, UP_TO_VALUE.sub("", e.source) if e.key == "sasl.password" else e.value)
        for e in entries
        if isinstance(e, javaproperties.KeyValue)
    ]


def beginning(path: str) -> bytes:
    with Path(path).expanduser().open("rb") as file:
        return file.read(MAX_FILE_BYTES)


def translated(name: str | None, value: str) -> Iterator[tuple[str, str]]:
    """The same, in librdkafka's names."""
    if name is None:
        return
    prefix, ssl, rest = name.partition("ssl.")
    if name == "sasl.jaas.config":
        yield from login(value)
    elif name.endswith(".callback.handler.class"):
        if not value.endswith(HANDLERS):
            raise BadInput(f"{name} is unknown, and streamnb cannot run Java: see docs/security.md")
    elif ssl + rest in INLINE:
        raise BadInput(f"{name} cannot be read: save it as a file for {prefix}{INLINE[ssl + rest]}")
    elif rest == "truststore.location":
        fix = f"`keytool -list -rfc -keystore {value} > ca.pem`, and name ca.pem"
        yield f"{prefix}ssl.ca.location", pem_file(name, value, fix)
    elif rest == "keystore.location":
        fix = (
            f"`keytool -importkeystore -srckeystore {value} -destkeystore client.p12` and "
            "`openssl pkcs12 -in client.p12 -out client.pem`, and name client.pem"
        )
        yield f"{prefix}ssl.certificate.location", pem_file(name, value, fix)
        yield f"{prefix}ssl.key.location", value
    else:
        yield name, value


def pem_file(name: str, path: str, fix: str) -> str:
    try:
        is_pem = b"-----BEGIN " in beginning(path)
    except OSError as error:
        raise BadInput(f"{name} cannot be read: {path}: {error.strerror}") from None
    if not is_pem:
        raise BadInput(f"{name} is a Java store, and only PEM can be read: run {fix}")
    return path


def login(jaas: str) -> Iterator[tuple[str, str]]:
    found = re.match(r"[\w.]*\b(\w+)LoginModule\s", jaas)
    module = found[1] if found else None
    options = {name: unquoted(value) for name, value in JAAS_OPTION.findall(jaas)}
    if module == "OAuthBearer":
        yield from oauth_login(options)
    elif module == "IAM":
        if options:
            raise BadInput(
                "sasl.jaas.config's IAMLoginModule takes no options here: set AWS_PROFILE to a "
                "profile, which may name a role"
            )
    elif module in ("Plain", "Scram") and options.keys() == {"username", "password"}:
        if module == "Plain":
            yield "sasl.mechanism", "PLAIN"
        yield "sasl.username", options["username"]
        yield "sasl.password", options["password"]
    else:
        raise BadInput(
            "sasl.jaas.config must be a PlainLoginModule or a ScramLoginModule with only a "
            "username and a password, an OAuthBearerLoginModule or an IAMLoginModule: set "
            "sasl.username and sasl.password in its place"
        )


def oauth_login(options: dict[str, str]) -> Iterator[tuple[str, str]]:
    extensions = []
    for name, value in options.items():
        if name in OAUTH_OPTIONS:
            yield OAUTH + OAUTH_OPTIONS[name], value
        elif name.startswith("extension_"):
            extensions.append(f"{name.removeprefix('extension_')}={value}")
        else:
            raise BadInput(
                "sasl.jaas.config's OAuthBearerLoginModule takes only clientId, clientSecret, "
                "scope and extension_NAME: name the issuer's certificates in https.ca.location"
            )
    if extensions:
        yield OAUTH + "extensions", ",".join(extensions)


def unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "\"'" else value
