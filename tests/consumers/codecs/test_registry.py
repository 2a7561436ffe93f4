"""A registry's faults are retried, and a record's make a dead letter."""

import json
import random
from base64 import b64encode

import pytest

from streamnb.consumers import codecs
from streamnb.consumers.kafka.port import Interrupted, Refused
from streamnb.errors import BadInput
from tests.broker import free_port
from tests.consumers.codecs.mock_registry import MockRegistry, avro, frame, record_of
from tests.consumers.codecs.support import Clock, change, decoder, registry_at
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import Rig
from tests.consumers.kafka.security.certificates import Certificates

EVENT = record_of("Event", x="double", y="double", label="string")
RECORD = judge.event(0, label="a")
FAULTS = [
    "hang up",
    (500, {"error_code": 50001, "message": "Error in the backend data store"}),
    (503, b"<html>Service Unavailable</html>"),
    (429, {"error_code": 42901}),
    (404, b"a proxy with no route"),
    (404, {"error_code": 404, "message": "HTTP 404 Not Found"}),
    (200, b"<html>Sign in</html>"),
    (200, b'{"schema": "\\"str'),
    (302, b""),
]


def worker_on(server):
    rig = Rig()
    registry = registry_at(server.url, clock=lambda: rig.cluster.now)
    return rig, rig.start(decoders=lambda topic: decoder(registry))


def send(rig, write, numbers):
    for number in numbers:
        rig.send(write(judge.event(number, label=judge.label_of(number))))
        rig.labels += 1


def test_a_schema_is_fetched_once(server):
    read, write = decoder(registry_at(server.url)).value, server.serializer(EVENT)
    assert [read(write(RECORD)) for _ in range(3)] == [RECORD] * 3
    assert server.asked == ["/schemas/ids/1"]


def test_debezium_in_avro(server):
    source = record_of("Source", version="string", connector="string", table="string")
    schema = record_of(
        "Envelope", before=["null", EVENT], after=["null", "Event"], source=source, op="string"
    )
    message = server.serializer(schema)(change("c", None, RECORD))
    assert decoder(registry_at(server.url)).value(message) == RECORD


def test_avro_that_happens_to_be_json_is_read_as_avro(server):
    record = {"text": "a" * 17, "count": 17}
    message = server.serializer(record_of("Row", text="string", count="int"))(record)
    assert json.loads(message[5:]) == record["text"]
    assert decoder(registry_at(server.url)).value(message) == record


def test_references_are_followed(server):
    inner, outer = record_of("a.Inner", v="int"), record_of("b.Outer", one="a.Inner", two="a.Inner")
    reference = {"name": "a.Inner", "subject": "shared/inner", "version": 2}
    number = server.register(outer, references=[reference])
    server.register(inner, subject="shared/inner", version=2)
    read = decoder(registry_at(server.url)).value
    assert read(frame(number, b"\2\4")) == {"one": {"v": 1}, "two": {"v": 2}}


def test_one_id_is_read_in_the_context_of_each_topics_subject(server):
    schemas = {
        "weather-value": record_of("Reading", city="string", celsius="int"),
        ":.shop:payments-value": record_of("Payment", merchant="string", amount="int"),
        ":.keys:payments-key": record_of("Key", shop="string", order="int"),
    }
    assert {server.register(schema, subject=name) for name, schema in schemas.items()} == {1}
    registry, message = registry_at(server.url), frame(1, b"\2a\6")
    weather, payments = (
        decoder(registry, {"id_from_key": True}, topic=topic) for topic in ("weather", "payments")
    )
    assert weather.value(message) == {"city": "a", "celsius": 3}
    assert payments.value(message) == {"merchant": "a", "amount": 3}
    assert payments.key(message) == '{"order":3,"shop":"a"}'


def test_a_reference_is_in_its_parents_context_unless_it_names_another(server):
    for context, field in (("", "default"), (":.shop:", "shop"), (":.bank:", "bank")):
        server.register(record_of("Near", **{field: "int"}), subject=f"{context}near")
        server.register(record_of("Far", **{field: "int"}), subject=f"{context}far")
    references = [
        {"name": "Near", "subject": "near", "version": 1},
        {"name": "Far", "subject": ":.bank:far", "version": 1},
    ]
    outer = record_of("Outer", near="Near", far="Far")
    number = server.register(outer, subject=":.shop:in-value", references=references)
    record = decoder(registry_at(server.url), topic="in").value(frame(number, b"\2\4"))
    assert record == {"near": {"shop": 1}, "far": {"bank": 2}}


@pytest.mark.parametrize("insists", [False, True])
def test_a_subject_that_is_named_after_its_record_is_found(server, insists):
    server.insists_on_subject = insists
    message = server.serializer(EVENT, subject="com.example.Event")(RECORD)
    assert decoder(registry_at(server.url), topic="in").value(message) == RECORD


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_worker_waits_out_a_registry_that_is_down(server, fault):
    rig, worker = worker_on(server)
    rig.feed(5)
    send(rig, server.serializer(EVENT), range(5, 20))
    server.fault = fault
    rig.run(10)
    assert (len(rig.predictions()), worker.status.phase) == (5, "retrying")
    server.fault = None
    rig.run()
    assert (len(rig.predictions()), rig.dead_letters(), worker.status.phase) == (20, [], "serving")
    assert set(server.asked) == {"/schemas/ids/1"}
    rig.verdict()


def test_made_up_ids_are_dead_letters_and_are_waited_for_only_once(server):
    rig, _ = worker_on(server)
    write, chance = server.serializer(EVENT), random.Random(1)
    for number in range(50):
        rig.send(frame(chance.randrange(-(2**31), 2**31), b"\2\4"))
        send(rig, write, [number])
    rig.run(4)
    assert (len(rig.predictions()), len(rig.dead_letters())) == (50, 50)
    rig.verdict()


def test_a_schema_that_a_replica_does_not_have_yet_is_waited_for(server):
    rig, _ = worker_on(server)
    send(rig, lambda record: frame(1, avro(EVENT, record)), range(3))
    while not server.asked:
        rig.run(0.25)
    server.register(EVENT)
    rig.run()
    assert (len(rig.predictions()), rig.dead_letters()) == (3, [])


def test_an_unknown_id_is_remembered_only_for_a_moment(server):
    registry = registry_at(server.url, clock=(clock := Clock()))
    with pytest.raises(Interrupted):
        registry.reader(1)
    clock.now = 3
    for _ in range(100):
        with pytest.raises(BadInput, match="does not have schema 1"):
            registry.reader(1)
    assert len(server.asked) == 2
    server.register("int")
    clock.now = 5
    assert registry.reader(1)(b"\2") == 1


def test_a_run_of_look_ups_hands_control_back(server):
    registry = registry_at(server.url, clock=(clock := Clock()))

    def look_up_for_ten_seconds():
        for _ in range(40):
            clock.now += 0.25
            registry.reader(server.register("int"))

    with pytest.raises(Interrupted, match="many schemas"):
        look_up_for_ten_seconds()
    assert registry.reader(len(server.schemas))(b"\2") == 1


def test_the_next_address_is_tried(server):
    registry = registry_at(f"http://127.0.0.1:{free_port()}, {server.url}/", patience=60)
    assert registry.reader(server.register("int"))(b"\2") == 1


def test_a_registry_that_never_answers_times_out(monkeypatch):
    monkeypatch.setattr(codecs.registry, "TIMEOUT_SECONDS", 0.05)
    silent = MockRegistry()
    with pytest.raises(Refused, match=r"did not answer .* check --schema-registry"):
        registry_at(silent.url, patience=0).reader(1)
    silent.server_close()


def test_a_login_is_sent_and_never_shown():
    with MockRegistry(f"Basic {b64encode(b'me:s3cret/@').decode()}") as server:
        number = server.register("int")
        assert registry_at(server.url, [("basic.auth.user.info", "me:s3cret/@")]).reader(number)
        assert registry_at(server.url.replace("//", "//me:s3cret%2F%40@")).reader(number)
        with pytest.raises(Refused, match=r"HTTP 401.*basic\.auth\.user\.info") as wrong:
            registry_at(server.url.replace("//", "//me:s3cret@")).reader(number)
        with pytest.raises(BadInput, match="address must be like") as cut:
            registry_at(server.url.replace("//", "//me:1/s3cret@"))
    assert "s3cret" not in f"{wrong.value} {cut.value}"


def test_someone_elses_schema_does_not_stop_a_worker_whose_login_works(server):
    registry = registry_at(server.url, patience=60, clock=iter(range(0, 999, 3)).__next__)
    server.fault = 403, {"error_code": 40301}
    with pytest.raises(Refused, match="HTTP 403"):
        registry.reader(1)
    server.fault = None
    registry.reader(server.register("int"))
    server.fault = 403, {"error_code": 40301}
    with pytest.raises(BadInput, match="does not let this user read schema 2"):
        registry.reader(2)


def test_https_checks_the_certificate(tmp_path):
    certificates = Certificates(tmp_path)
    with MockRegistry(certificate=certificates.issue("registry")) as server:
        number = server.register("int")
        trusting = [("schema.registry.ssl.truststore.location", certificates.ca)]
        assert registry_at(server.url, trusting).reader(number)(b"\2") == 1
        with pytest.raises(Refused, match="is not trusted"):
            registry_at(server.url).reader(number)
