"""Client properties, as people have them."""

import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from streamnb.consumers.cli import main
from streamnb.consumers.cli.options import cluster
from streamnb.consumers.kafka.clients import CLIENTS, connect
from streamnb.consumers.kafka.security import Properties, names
from streamnb.consumers.kafka.security.java import read_properties
from streamnb.errors import BadInput
from tests.broker import free_port
from tests.consumers.kafka.security.certificates import KEY_PASSWORD, Certificates
from tests.consumers.kafka.security.secured import MANUAL, PLAIN, SCRAM

SECRET = "s3cret a=b;#\\c"
LOGIN = {
    "security.protocol": "SASL_PLAINTEXT",
    "sasl.mechanism": "PLAIN",
    "sasl.username": "me",
    "sasl.password": SECRET,
}
SPELLINGS = {
    "librdkafka": "security.protocol=sasl_plaintext\nsasl.mechanisms=PLAIN\n"
    f"sasl.username=me\nsasl.password={SECRET}\n",
    "colons": "security.protocol SASL_PLAINTEXT\nsasl.mechanism: PLAIN\n"
    f"sasl.username: me\n  sasl.password : {SECRET}",
    "java": "# Kafka\r\nsecurity.protocol = SASL_PLAINTEXT \r\nacks=all\r\nkey.serializer=a.B\r\n"
    f'sasl.jaas.config={PLAIN} required \\\r\n  username="me" \\\r\n'
    '  password="s3cret a=b;#\\\\\\\\c";\r\n',
    "notepad": "\ufeffSECURITY_PROTOCOL: SASL_PLAINTEXT\nSASL_MECHANISM: plain\n"
    "sasl_plain_username: me\nsasl_plain_password: ${env:THE_SECRET}",
}


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_one_login(spelling, tmp_path, monkeypatch):
    monkeypatch.setenv("THE_SECRET", SECRET)
    (path := tmp_path / "client.properties").write_bytes(SPELLINGS[spelling].encode())
    properties = Properties(read_properties(str(path)))
    assert properties.for_client("confluent-kafka") == LOGIN
    assert properties.for_client("kafka-python")["sasl.plain.password"] == SECRET


def test_a_password_that_looks_like_an_option_stays_a_password():
    jaas = f"""{SCRAM} required username='me' password="x username=\\"you\\"";"""
    given = [*LOGIN.items(), ("sasl.jaas.config", jaas)]
    settings = Properties(given).for_client("confluent-kafka")
    assert (settings["sasl.username"], settings["sasl.password"]) == ("me", 'x username="you"')


@pytest.mark.parametrize("client", CLIENTS)
def test_both_clients_take_every_tuning_property(client):
    given = dict.fromkeys(names.NUMBERS, "10000") | {"client.id": "a", "client.rack": "b"}
    given |= {"compression.type": "none", "client.dns.lookup": "use_all_dns_ips"}
    settings = Properties(given.items()).for_client(client)
    assert len(settings) >= len(given) - 1
    connect(f"127.0.0.1:{free_port()}", client, settings).close()


def test_the_manual_names_every_property():
    named = set(re.findall("`(.*?)`", MANUAL.read_text()))
    assert {*names.NUMBERS, *names.CHOICES, *names.FIXED, *names.TLS, *names.TOKEN_LOGINS} <= named


@pytest.mark.parametrize("name", [*names.FIXED, "request.required.acks", "ENABLE_AUTO_COMMIT"])
def test_what_would_break_the_promise_is_refused_by_name(name):
    with pytest.raises(BadInput, match=r"property [a-z.]+ cannot be set, since .*: remove it"):
        Properties([(name, "1")])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"security.protocol": "PLAINTEXT"}, "set security.protocol to SASL_SSL"),
        ({"security.protocol": "s3cret"}, "must be one of PLAINTEXT, SSL"),
        ({"ssl.ca.location": "ca.pem"}, "does nothing with security.protocol=SASL_PLAINTEXT"),
        ({"sasl.mechanism": "GSSAPI"}, "must be one of PLAIN, SCRAM-SHA-256"),
        ({"sasl.password": ""}, "needs sasl.password"),
        ({"sasl.password": "s3cret\0"}, "control character"),
        ({"sasl.password": "${env:NO_SUCH_VARIABLE}"}, "NO_SUCH_VARIABLE, which is not set"),
        ({"sasl.pasword": "s3cret"}, "did you mean sasl.password"),
        ({"s3cret": ""}, "a name is not among"),
        ({"password": '"s3cret";'}, "split over lines"),
        ({"topic.auto.offset.reset": "latest"}, "topic.auto.offset.reset is not among"),
        ({"sasl.jaas.config": 'a.Krb5LoginModule required password="s3cret";'}, "in its place"),
        ({"sasl.jaas.config": f'{PLAIN} required password="s3cret'}, "in its place"),
        ({"ssl.keystore.key": "s3cret"}, "save it as a file for ssl.key.location"),
        ({"linger.ms": "s3cret"}, "whole number"),
        ({"security.protocol": "SASL_SSL", "ssl.ca.location": "absent"}, "No such file"),
        ({"security.protocol": "SASL_SSL", "ssl.ca.location": __file__}, "expected a PEM file"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is(changes, message):
    with pytest.raises(BadInput, match=message) as refusal:
        Properties((LOGIN | changes).items())
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("password", [[], [("ssl.key.password", "wrong")]])
def test_a_locked_key_is_refused_without_a_prompt(certificates, password):
    store = certificates.issue("client", password=KEY_PASSWORD)
    with pytest.raises(BadInput, match=r"which ssl\.key\.password opens"):
        Properties([("security.protocol", "SSL"), ("ssl.keystore.location", store), *password])


def test_the_host_name_is_checked_unless_java_or_librdkafka_would_not():
    def checks(*value):
        given = [("ssl.endpoint.identification.algorithm", each) for each in value]
        settings = Properties([("security.protocol", "SSL"), *given]).for_client("kafka-python")
        return settings["ssl.context"].check_hostname

    assert [checks(), checks("HTTPS"), checks(""), checks("none")] == [True, True, False, False]


@pytest.mark.skipif(not shutil.which("keytool"), reason="needs Java")
def test_the_fix_for_a_java_trust_store_works(certificates, tmp_path):
    store = tmp_path / "trust.jks"
    add = f"keytool -importcert -noprompt -storetype JKS -file {certificates.ca} -keystore {store}"
    subprocess.run([*add.split(), "-storepass", "changeit"], check=True, capture_output=True)
    with pytest.raises(BadInput, match="only PEM") as refusal:
        Properties([("ssl.truststore.location", str(store))])
    fix = str(refusal.value).split("`")[1]
    subprocess.run(fix, shell=True, check=True, cwd=tmp_path, input=b"changeit\n")
    given = [("security.protocol", "SSL"), ("ssl.truststore.location", str(tmp_path / "ca.pem"))]
    assert len(Properties(given).for_client("kafka-python")["ssl.context"].get_ca_certs()) == 1


@pytest.fixture
def connected(monkeypatch):
    """Runs `export`, and returns what it would have connected with."""

    def run(*options, **env):
        calls = []

        def connect(*arguments):
            calls.append(arguments)
            raise BadInput("that is far enough")

        monkeypatch.setattr(cluster, "connect", connect)
        arguments = ["export", "--app=a", "file", "--client=confluent-kafka", *options]
        result = CliRunner().invoke(main, arguments, env=env)
        if not calls:
            return result.stderr
        servers, _, settings = calls[0]
        assert settings.pop("request.timeout.ms") == 30_000
        return servers, settings

    return run


def test_properties_come_from_a_file_flags_variables_and_toml(connected, tmp_path):
    (file := tmp_path / "p").write_text("bootstrap.servers=a:1\nclient.id=file\nlinger.ms=3")
    (toml := tmp_path / "t").write_text('[client-property]\nclient.id = "a, b"\n"linger.ms" = 4')
    given = ["--client-config", str(file)]
    assert connected(*given) == ("a:1", {"client.id": "file", "linger.ms": 3})
    assert connected(*given, "--bootstrap-servers=b:2", "-X", "client.id=a=b") == (
        "b:2",
        {"client.id": "a=b", "linger.ms": 3},
    )
    expected = "a:1", {"client.id": "a, b", "linger.ms": 4}
    assert connected(*given, STREAMNB_CLIENT_PROPERTY="client.id=a, b\nlinger.ms=4") == expected
    assert connected(*given, "--config", str(toml)) == expected


def test_a_password_typed_in_the_wrong_place_is_not_repeated(connected):
    for options in (["-X", "s3cret"], ["-X", "sasl.password", "s3cret"]):
        error = connected(*options)
        assert "NAME=VALUE" in error
        assert "s3cret" not in error
