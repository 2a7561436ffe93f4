"""A real broker with SASL, TLS and an authorizer, and the ACLs that the manual lists."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from confluent_kafka import admin

from tests.broker import LocalBroker
from tests.consumers.kafka.support import eventually

MANUAL = Path(__file__).parents[4] / "docs" / "operations.md"
PASSWORD = "pa55 w#rd:s3cret"
USERS = ("worker", "reader")
PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule"


@contextmanager
def secured_broker(certificates):
    """PLAINTEXT is for the test itself, which may do anything."""
    if not (shutil.which("java") and shutil.which("mvn")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs Java 17 and Maven")
    logins = " ".join(f'user_{user}="{PASSWORD}"' for user in USERS)
    properties = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates.issue("broker"),
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates.ca,
        "ssl.principal.mapping.rules": "RULE:.*CN=([a-z]+).*/$1/",
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.secure.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.secure.plain.sasl.jaas.config": f"{PLAIN} required {logins};",
        "listener.name.secure.scram-sha-256.sasl.jaas.config": f"{SCRAM} required;",
        "listener.name.secure.scram-sha-512.sasl.jaas.config": f"{SCRAM} required;",
    }
    scram = [
        f'--add-scram=SCRAM-SHA-{bits}=[name={user},password="{PASSWORD}"]'
        for user in USERS
        for bits in (256, 512)
    ]
    with LocalBroker(properties, {"SECURE": "SASL_SSL", "MUTUAL": "SSL"}, scram) as broker:
        yield broker


def documented_acls(app):
    """(resource, name, is a prefix, operation) for each cell of the manual's table."""
    names = {"APP": app.app.name, "INPUT": app.input, "LABELS": app.labels, "OUTPUT": app.output}
    rows = re.findall(
        r"^\| (Group|Transactional id|Topic) \|(.*)\|(.*)\|$", MANUAL.read_text(), re.M
    )
    return [
        (
            resource,
            re.sub("^[A-Z]+", lambda word: names[word[0]], name),
            "prefix" in cell,
            operation,
        )
        for resource, cell, operations in rows
        for name in re.findall("`(.*?)`", cell)
        for operation in re.findall(r"\w+", operations)
    ]


def allow(client, user, acls):
    patterns = admin.ResourcePatternType
    bindings = [
        admin.AclBinding(
            admin.ResourceType[resource.upper().replace(" ", "_")],
            name,
            patterns.PREFIXED if is_prefix else patterns.LITERAL,
            f"User:{user}",
            "*",
            admin.AclOperation[re.sub("(?<=.)([A-Z])", r"_\1", operation).upper()],
            admin.AclPermissionType.ALLOW,
        )
        for resource, name, is_prefix, operation in acls
    ]
    for future in client.create_acls(bindings).values():
        future.result(60)
    anything = admin.AclBindingFilter(
        admin.ResourceType.ANY,
        None,
        patterns.ANY,
        None,
        None,
        admin.AclOperation.ANY,
        admin.AclPermissionType.ANY,
    )
    eventually(lambda: set(bindings) <= set(client.describe_acls(anything).result(60)))
