"""Tokens from OAuth and from AWS, without a broker."""

import hashlib
import hmac
import os
import sys
import time
from base64 import urlsafe_b64decode
from unittest import mock
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import pytest

from streamnb.consumers.kafka.port import Interrupted, Refused
from streamnb.consumers.kafka.security import Properties
from streamnb.consumers.kafka.security.tokens import TOKENS, Token, Tokens
from streamnb.errors import BadInput
from tests.broker import free_port
from tests.consumers.kafka.security.certificates import Certificates
from tests.consumers.kafka.security.issuer import CLIENT_ID, CLIENT_SECRET, Issuer
from tests.consumers.kafka.security.secured import BEARER, made_up_aws
from tests.consumers.kafka.support import eventually

URL = "sasl.oauthbearer.token.endpoint.url"
MSK = {
    "security.protocol": "SASL_SSL",
    "sasl.mechanism": "AWS_MSK_IAM",
    "sasl.jaas.config": "software.amazon.msk.auth.iam.IAMLoginModule required;",
    "sasl.client.callback.handler.class": "software.amazon.msk.auth.iam.IAMClientCallbackHandler",
}


def tokens_of(properties, servers=""):
    return Properties(properties.items()).for_client("kafka-python", servers)[TOKENS]


@pytest.fixture
def issuer():
    with Issuer() as issuer:
        yield issuer


def test_javas_spelling_and_librdkafkas_ask_for_the_same_token(issuer):
    java = {
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "OAUTHBEARER",
        URL: issuer.url,
        "sasl.login.callback.handler.class": f"{BEARER}LoginCallbackHandler",
        "sasl.jaas.config": f'{BEARER}LoginModule required clientId="{CLIENT_ID}" scope="a b" '
        f"clientSecret='{CLIENT_SECRET}' extension_logicalCluster='c' extension_pool='p';",
    }
    librdkafka = issuer.properties() | {
        "sasl.oauthbearer.method": "OIDC",
        "sasl.oauthbearer.scope": "a b",
        "sasl.oauthbearer.extensions": "logicalCluster=c, pool=p",
    }
    for tokens in map(tokens_of, (java, librdkafka)):
        assert tokens.current() == tokens.current()
        assert tokens.current().value == issuer.tokens[-1]
        assert tokens.extensions == {"logicalCluster": "c", "pool": "p"}
    assert issuer.forms == [{"grant_type": "client_credentials", "scope": "a b"}] * 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({URL: ""}, "needs sasl.oauthbearer.token.endpoint.url"),
        ({URL: "file:///s3cret"}, "must be like https"),
        ({URL: "https://me:s3cret@127.0.0.1/"}, "must be like https"),
        ({URL: "https://127.0.0.1:s3cret/"}, "must be like https"),
        ({"sasl.oauthbearer.client.secret": ""}, "needs sasl.oauthbearer.client.secret"),
        ({"sasl.oauthbearer.extensions": "auth=s3cret"}, "extensions must be like"),
        ({"sasl.login.callback.handler.class": "my.Handler"}, "cannot run Java"),
        ({"security.protocol": "SSL"}, "does nothing with security.protocol=SSL"),
        ({"sasl.mechanism": "PLAIN"}, "does nothing with sasl.mechanism=PLAIN"),
        ({"https.ca.location": "absent"}, "https.ca.location cannot be read"),
    ],
)
def test_a_mistake_is_named_before_anything_is_sent(issuer, changes, message):
    with pytest.raises(BadInput, match=message) as refusal:
        tokens_of(issuer.properties() | changes)
    assert "s3cret" not in str(refusal.value)
    assert not issuer.forms


@pytest.mark.parametrize(
    ("answer", "failure", "message"),
    [
        (None, Refused, "HTTP 401 and invalid_client"),
        ((307, ""), Refused, "HTTP 307 and no token"),
        ((503, "s3cret"), Interrupted, "HTTP 503"),
        ((429, ""), Interrupted, "HTTP 429"),
        ((200, "<html>s3cret"), Interrupted, "no token"),
        ((200, '{"access_token": "s3cret\\u0001auth=x"}'), Interrupted, "no token"),
        ((200, '{"access_token": "s3cret", "expires_in": "0"}'), Interrupted, "had expired"),
    ],
)
def test_only_the_issuers_refusal_is_final(issuer, answer, failure, message):
    issuer.answer = answer
    with pytest.raises(failure, match=message) as raised:
        tokens_of(issuer.properties() | {"sasl.oauthbearer.client.secret": "s3cret"}).current()
    assert "s3cret" not in str(raised.value)
    assert len(issuer.forms) == 1


def test_an_absent_issuer_is_tried_again(issuer):
    with pytest.raises(Interrupted, match="did not answer"):
        tokens_of(issuer.properties() | {URL: f"http://127.0.0.1:{free_port()}"}).current()


def test_the_secret_goes_only_to_a_trusted_issuer(tmp_path):
    certificates = Certificates(tmp_path)
    with Issuer(certificates.issue("issuer")) as issuer:
        with pytest.raises(Refused, match=r"not trusted .* https\.ca\.location"):
            tokens_of(issuer.properties()).current()
        assert not issuer.forms
        assert tokens_of(issuer.properties() | {"https.ca.location": certificates.ca}).current()


def test_a_token_outlasts_an_outage_of_its_issuer(caplog):
    now, is_up = 0, True

    def issue():
        if not is_up:
            raise Interrupted("away")
        return Token(f"at {now}", now + 100)

    tokens = Tokens(issue, clock=lambda: now)
    assert tokens.current().value == "at 0"
    now, is_up = 60, False
    assert tokens.current().value == "at 0"
    eventually(lambda: "going on with the last token" in caplog.text)
    now, is_up = 90, True
    eventually(lambda: tokens.current().value == "at 90")
    now, is_up = 190, False
    with pytest.raises(Interrupted):
        tokens.current()


@pytest.fixture
def aws(monkeypatch, tmp_path):
    pytest.importorskip("aws_msk_iam_sasl_signer")
    with mock.patch.dict(os.environ, made_up_aws(tmp_path), clear=True):
        yield


def signature(host, query, secret):
    """Signature Version 4, by AWS's description of it."""
    signed = {k: v for k, v in query.items() if k not in ("X-Amz-Signature", "User-Agent")}
    ordered = urlencode(sorted(signed.items()), quote_via=quote)
    request = f"GET\n/\n{ordered}\nhost:{host}\n\nhost\n{hashlib.sha256().hexdigest()}"
    scope = query["X-Amz-Credential"].split("/", 1)[1]
    digest = hashlib.sha256(request.encode()).hexdigest()
    key = f"AWS4{secret}".encode()
    for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{query['X-Amz-Date']}\n{scope}\n{digest}"]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


@pytest.mark.parametrize(
    ("given", "servers", "region"),
    [
        ({}, "b-1.x.y.c2.kafka.eu-west-1.amazonaws.com:9098", "eu-west-1"),
        ({}, "boot-x.c1.kafka-serverless.us-east-2.amazonaws.com:9098", "us-east-2"),
        ({}, "kafka.internal:9098", "ap-south-1"),
        ({"sasl.aws.region": "eu-north-1"}, "kafka.internal:9098", "eu-north-1"),
    ],
)
def test_aws_signs_for_the_clusters_region(aws, given, servers, region):
    token = tokens_of(MSK | given, servers).current()
    url = urlsplit(urlsafe_b64decode(token.value + "==").decode())
    query = dict(parse_qsl(url.query))
    assert query["X-Amz-Credential"].endswith(f"/{region}/kafka-cluster/aws4_request")
    secret = os.environ["AWS_SECRET_ACCESS_KEY"]
    assert query["X-Amz-Signature"] == signature(url.hostname, query, secret)
    assert token.expires == pytest.approx(time.time() + 900, abs=60)


def test_what_aws_lacks_is_named(aws, monkeypatch):
    os.environ["AWS_SECRET_ACCESS_KEY"] = ""
    with pytest.raises(Interrupted, match="no AWS credentials"):
        tokens_of(MSK).current()
    del os.environ["AWS_REGION"]
    with pytest.raises(BadInput, match=r"needs sasl\.aws\.region"):
        tokens_of(MSK)
    with pytest.raises(BadInput, match="set AWS_PROFILE"):
        tokens_of(MSK | {"sasl.jaas.config": 'a.IAMLoginModule required awsProfileName="p";'})
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer", None)
    with pytest.raises(BadInput, match=r"streamnb\[aws\]"):
        tokens_of(MSK)
