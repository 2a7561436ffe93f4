"""Workers on a real broker with TLS, SASL and ACLs. They mostly wait, so all run at once."""

import json
import re
import subprocess
import time
import urllib.request
from base64 import b64encode, urlsafe_b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.clients import CLIENTS, connect
from streamnb.consumers.kafka.security import Properties
from tests.consumers.codecs.mock_registry import MockRegistry, record_of
from tests.consumers.kafka import judge
from tests.consumers.kafka.live import STREAMNB, LiveApp, labelled
from tests.consumers.kafka.security.certificates import KEY_PASSWORD, Certificates
from tests.consumers.kafka.security.issuer import Issuer
from tests.consumers.kafka.security.relay import SASL_AUTHENTICATE, SASL_HANDSHAKE, TLS, Relay
from tests.consumers.kafka.security.secured import (
    PASSWORD,
    PLAIN,
    allow,
    documented_acls,
    made_up_aws,
    secured_broker,
)
from tests.consumers.kafka.support import eventually, read_all

pytestmark = pytest.mark.broker

COMPRESSIONS = ("gzip", "snappy", "lz4", "zstd")  # in the order of their codes, from 1
EVENT = record_of("Event", x="double", y="double", label="string")


class Site:
    def __init__(self, broker, certificates, client):
        self.broker, self.certificates, self.client = broker, certificates, client
        self.folder = certificates.folder

    def login(self, mechanism, user="worker", password=PASSWORD, ca=None):
        return [
            f"--bootstrap-servers={self.broker.addresses['SECURE']}",
            "-Xsecurity.protocol=SASL_SSL",
            f"-Xssl.ca.location={ca or self.certificates.ca}",
            f"-Xsasl.mechanism={mechanism}",
            f"-Xsasl.username={user}",
            f"-Xsasl.password={password}",
        ]

    def mutual(self):
        return [
            f"--bootstrap-servers={self.broker.addresses['MUTUAL']}",
            "-Xsecurity.protocol=SSL",
            f"-Xssl.truststore.location={self.certificates.ca}",
        ]

    def oauth(self, issuer):
        return [
            f"--bootstrap-servers={self.broker.addresses['OAUTH']}",
            *(f"-X{k}={v}" for k, v in issuer.properties().items()),
        ]

    def java_file(self):
        text = (
            "security.protocol=SASL_SSL\n"
            f"sasl.jaas.config={PLAIN} required \\\n"
            f'    username="worker" password="{PASSWORD}";\n'
            f"ssl.truststore.type=PEM\nssl.truststore.location={self.certificates.ca}\nacks=all\n"
        )
        path = self.certificates.write(f"{self.client}.properties", text.encode())
        return [f"--bootstrap-servers={self.broker.addresses['SECURE']}", "--client-config", path]

    def run(self, *arguments, env=None):
        command = [*STREAMNB, *map(str, arguments), "--client", self.client]
        return subprocess.run(command, capture_output=True, text=True, timeout=200, env=env)

    def refusal(self, options):
        done = self.run(
            *("serve", "--app=a", "--input=i", "--output=o", "--metrics-address=off"),
            *("--log-level=error", "--connect-timeout=120", *options),
        )
        assert done.returncode == 1
        assert "s3cret" not in done.stderr
        (line,) = done.stderr.splitlines()
        return line


def feed_compressed(app, site, write):
    """A batch in each compression from each client. kafka-python's snappy is framed as Java's."""
    count = 0
    for name in CLIENTS:
        for compression in COMPRESSIONS:
            settings = {"compression.type": compression, "linger.ms": 5000}
            with (
                closing(connect(site.broker.address, name, settings)) as client,
                closing(client.producer()) as producer,
            ):
                for record in labelled(count, count := count + 20):
                    producer.send(app.input, b"compressible " * 10, write(record))
                producer.flush()
    log = next((site.broker.folder / "data" / f"{app.input}-0").glob("*.log")).read_bytes()
    codes = set()
    while log:
        codes.add(log[22] & 7)
        log = log[12 + int.from_bytes(log[8:12], "big") :]
    assert codes >= {1, 2, 3, 4}
    return count


def a_whole_life_with_only_the_documented_acls(site):
    token = f"Basic {b64encode(b'me:registry-s3cret').decode()}"
    with (
        LiveApp(site.broker.address, site.client, site.folder, labels=1) as app,
        MockRegistry(token) as registry,
    ):
        allow(app.admin(), "worker", documented_acls(app))
        readable = app.input, app.app.journal[0], app.app.snapshots[0]
        allow(app.admin(), "reader", [("Topic", name, False, "Read") for name in readable])
        formats = [f"--schema-registry={registry.url}", "-Xbasic.auth.user.info=me:registry-s3cret"]
        worker = app.serve(
            *site.java_file(),
            *formats,
            *("--snapshot-every=0.1", "--metrics-address=0", "--log-level=debug"),
            *("--log-format=json", "-Xcompression.type=zstd"),
        )
        write = registry.serializer(EVENT)
        count = feed_compressed(app, site, write)
        app.feed([b"not a record"])
        app.feed([{"id": 1, "label": "a"}], app.labels)
        eventually(lambda: len(app.predictions) >= count or worker.poll() is not None, 200)
        assert worker.poll() is None

        def is_pruned():
            app.feed([write(judge.event(0, label="b"))])
            return app.client.offsets([app.app.journal], port.START)[app.app.journal] > 0

        eventually(is_pruned, every=0.3)
        app.await_predictions(count := len(app.positions()) - 1)
        url = re.search(r"metrics at (http\S+)/metrics", worker.log.read_text())[1]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        predicted = f'streamnb_records_total{{result="predicted"}} {count}.0'.encode()
        eventually(lambda: predicted in fetch(f"{url}/metrics").read(), every=0.2)
        metrics = fetch(f"{url}/metrics").read()
        assert b"streamnb_snapshot_failures_total 0.0" in metrics
        app.terminate(worker)
        app.assert_each_answered_once()
        assert len(read_all(app.client, app.app.dead_letters)) == 1
        assert all(json.loads(line)["app"] for line in worker.log.read_text().splitlines())

        saved = site.folder / f"{site.client}.snapshot"
        key = site.certificates.issue(f"worker-{site.client}", password=KEY_PASSWORD)
        named, last = f"--app={app.app.name}", app.predictions[-1][1].value.decode()
        commands = [
            ("export", named, saved, *site.login("SCRAM-SHA-256", "reader")),
            ("audit", named, last, *formats, *site.login("SCRAM-SHA-512", "reader")),
            ("replay", "--topic", app.input, "--json", *formats, *site.login("PLAIN", "reader")),
            (
                *("rollback", named, saved, *site.mutual()),
                *(f"-Xssl.keystore.location={key}", f"-Xssl.key.password={KEY_PASSWORD}"),
            ),
        ]
        with ThreadPoolExecutor() as pool:
            done = list(pool.map(lambda command: site.run(*command), commands[:3]))
        done.append(site.run(*commands[3]))
        assert [each.returncode for each in done] == [0] * 4, [each.stderr for each in done]
        assert json.loads(done[2].stdout)["labelled"] == count

        seen = [metrics, worker.log.read_bytes(), saved.read_bytes()]
        seen += [(each.stdout + each.stderr).encode() for each in done]
        seen += [m.value for topic in app.app.topics for m in read_all(app.client, topic)]
        assert not any(b"s3cret" in data for data in seen)


def a_wrong_password(site):
    line = site.refusal(site.login("SCRAM-SHA-512", password="wrong-s3cret"))
    assert line.startswith("Error: Kafka refused the login: check sasl.username, sasl.password")


def an_untrusted_broker(site):
    line = site.refusal(site.login("PLAIN", ca=site.certificates.stranger))
    assert line.startswith("Error: TLS with Kafka failed: check ssl.ca.location")


def no_client_certificate(site):
    assert site.refusal(site.mutual()).startswith("Error: TLS with Kafka failed")


def no_acl_for_the_group(site):
    with LiveApp(site.broker.address, site.client, site.folder, labels=1) as app:
        allow(app.admin(), "worker", [acl for acl in documented_acls(app) if acl[0] != "Group"])
        worker = app.serve(*site.login("PLAIN"), "--metrics-address=off")
        assert worker.wait(200) == 1
        assert re.search("Error: Kafka's ACLs lack .*Group", worker.log.read_text())


def a_worker_outlives_its_tokens(site):
    with (
        LiveApp(site.broker.address, site.client, site.folder) as app,
        Issuer(lifetime=8) as issuer,
    ):
        issuer.answer = 503, ""
        options = "--metrics-address=off", "--log-level=debug", "--connect-timeout=200"
        worker = app.serve(*site.oauth(issuer), *options, "-Xsasl.oauthbearer.extensions=a=b")
        app.await_log(worker, "gave HTTP 503")
        issuer.answer = None
        app.feed(labelled(0, 10))
        app.await_predictions(10)
        issuer.answer = 502, ""  # for longer than a token lasts
        time.sleep(issuer.lifetime + 2)
        app.feed(labelled(10, 20))
        app.await_log(worker, "gave HTTP 502")
        issuer.answer = None
        eventually(lambda: len(app.predictions) == 20 or worker.poll() is not None, 120)
        app.terminate(worker)
        app.assert_each_answered_once()
        log = worker.log.read_text()
        assert not any(secret in log for secret in ["s3cret", *issuer.tokens])


def a_token_for_another_audience(site):
    with Issuer(audience="another") as issuer:
        line = site.refusal(site.oauth(issuer))
    assert line.startswith("Error: Kafka refused the login")
    assert issuer.tokens[0] not in line


def a_wrong_client_secret(site):
    with Issuer() as issuer:
        line = site.refusal([*site.oauth(issuer), "-Xsasl.oauthbearer.client.secret=s3cret"])
    assert "HTTP 401 and invalid_client" in line


def a_login_signed_for_aws(site):
    """Only MSK could accept it, so this sees it sent, and refused."""
    pytest.importorskip("aws_msk_iam_sasl_signer")
    with Relay(site.broker.addresses["OAUTH"]) as relay:
        done = site.run(
            *("serve", "--app=a", "--input=i", "--output=o", "--metrics-address=off"),
            *("--log-level=debug", "--connect-timeout=120", f"--bootstrap-servers={relay.address}"),
            *("-Xsecurity.protocol=SASL_PLAINTEXT", "-Xsasl.mechanism=AWS_MSK_IAM"),
            env=made_up_aws(site.folder),
        )
    token = re.search(rb"auth=Bearer ([\w-]+)", b"".join(relay.requests))[1]
    assert b"X-Amz-Credential=MADEUP" in urlsafe_b64decode(token + b"==")
    assert "Error: Kafka refused the login" in done.stderr
    assert "s3cret" not in done.stderr
    assert token[:200].decode() not in done.stderr


def handshakes_that_are_cut_short(site):
    def is_retried(cut_at):
        with Relay(site.broker.addresses["OAUTH"], cut_at) as relay, Issuer() as issuer:
            given = {"security.protocol": "SSL"} if cut_at == TLS else issuer.properties()
            settings = Properties(given.items()).for_client(site.client)
            with closing(connect(relay.address, site.client, settings)) as client:
                while relay.cuts < 3:
                    with pytest.raises(port.Interrupted):
                        client.topics(["t"])
                relay.cut_at = None
                return cut_at == TLS or eventually(lambda: client.topics(["t"]) == {})

    with ThreadPoolExecutor() as pool:
        assert all(pool.map(is_retried, [SASL_HANDSHAKE, SASL_AUTHENTICATE, TLS]))


SCENARIOS = [
    a_worker_outlives_its_tokens,
    a_token_for_another_audience,
    a_wrong_client_secret,
    a_login_signed_for_aws,
    handshakes_that_are_cut_short,
    a_whole_life_with_only_the_documented_acls,
    a_wrong_password,
    an_untrusted_broker,
    no_client_certificate,
    no_acl_for_the_group,
]


@pytest.fixture(scope="module")
def outcomes(request, tmp_path_factory):
    certificates = Certificates(tmp_path_factory.mktemp("secured"))
    chosen = [
        (item.callspec.params["scenario"], item.callspec.params["client"])
        for item in request.session.items
        if getattr(item, "function", None) is test_on_a_secured_broker
    ]
    with (
        secured_broker(certificates) as broker,
        ThreadPoolExecutor(len(chosen)) as pool,
    ):
        yield {
            (f, client): pool.submit(f, Site(broker, certificates, client)) for f, client in chosen
        }


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_on_a_secured_broker(outcomes, scenario, client):
    outcomes[scenario, client].result()
