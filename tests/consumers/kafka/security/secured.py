"""A real broker with SASL, TLS and an authorizer, and the ACLs that the manual lists."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from confluent_kafka import admin

from tests.broker import LocalBroker
from tests.broker.local import QUICK_JVM
from tests.consumers.kafka.security.issuer import CLIENT_ID, key_set
from tests.consumers.kafka.support import eventually

MANUAL = Path(__file__).parents[4] / "docs" / "security.md"
PASSWORD = "pa55 w#rd:s3cret"
USERS = ("worker", "reader")
PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule"
BEARER = "org.apache.kafka.common.security.oauthbearer.OAuthBearer"


def made_up_aws(folder):
    """An environment in which AWS's library finds these credentials, and looks nowhere else."""
    return {name: value for name, value in os.environ.items() if not name.startswith("AWS_")} | {
        "AWS_ACCESS_KEY_ID": "MADEUP",
        "AWS_SECRET_ACCESS_KEY": "aws-s3cret",
        "AWS_SESSION_TOKEN": "session-s3cret",
        "AWS_REGION": "ap-south-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(folder / "absent"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "absent"),
    }


@contextmanager
def secured_broker(certificates):
    """PLAINTEXT is for the test itself, which may do anything."""
    if not (shutil.which("java") and shutil.which("mvn")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this needs Java 17 and Maven")
    logins = " ".join(f'user_{user}="{PASSWORD}"' for user in USERS)
    keys = f"file:{certificates.write('keys.json', key_set())}"
    bearer = "listener.name.oauth.oauthbearer"
    properties = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": f"User:ANONYMOUS;User:{CLIENT_ID}",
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
        "listener.name.oauth.sasl.enabled.mechanisms": "OAUTHBEARER",
        f"{bearer}.sasl.jaas.config": f"{BEARER}LoginModule required;",
        f"{bearer}.sasl.server.callback.handler.class": f"{BEARER}ValidatorCallbackHandler",
        f"{bearer}.connections.max.reauth.ms": "3600000",  # a session then ends with its token
        # The default one checks neither the signature nor the audience.
        "sasl.oauthbearer.jwt.validator.class": BEARER.replace("OAuthBearer", "BrokerJwtValidator"),
        "sasl.oauthbearer.jwks.endpoint.url": keys,
        "sasl.oauthbearer.expected.audience": "kafka",
        "sasl.oauthbearer.clock.skew.seconds": "0",
    }
    scram = [
        f'--add-scram=SCRAM-SHA-{bits}=[name={user},password="{PASSWORD}"]'
        for user in USERS
        for bits in (256, 512)
    ]
    listeners = {"SECURE": "SASL_SSL", "MUTUAL": "SSL", "OAUTH": "SASL_PLAINTEXT"}
    jvm = [*QUICK_JVM, f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys}"]
    with LocalBroker(properties, listeners, scram, jvm) as broker:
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
