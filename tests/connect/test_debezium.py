"""Workers fed by a real Debezium from PostgreSQL, through three usual set-ups of Kafka Connect."""

import json
import subprocess
import uuid
from contextlib import ExitStack, closing

import pytest

from streamnb import load
from streamnb.consumers.kafka.clients import connect
from tests.connect.neighbours import POSTGRES, debezium, postgres
from tests.consumers.codecs.support import decoder
from tests.consumers.kafka.live import STREAMNB
from tests.consumers.kafka.support import eventually, new_topic, read_all

pytestmark = [
    pytest.mark.chaos,
    pytest.mark.broker,
    pytest.mark.skipif(POSTGRES is None, reason="needs PostgreSQL: apt-get install postgresql"),
]

NO_SCHEMAS = {
    "value.converter": "org.apache.kafka.connect.json.JsonConverter",
    "value.converter.schemas.enable": "false",
    "value.converter.decimal.format": "NUMERIC",
    "value.converter.replace.null.with.default": "false",
}
STYLES = {
    "schemas": {},
    "bare": NO_SCHEMAS | {"key.converter": "org.apache.kafka.connect.storage.StringConverter"},
    "flat": NO_SCHEMAS
    | {
        "transforms": "route,row",
        "transforms.route.type": "io.debezium.transforms.ByLogicalTableRouter",
        "transforms.route.topic.regex": "(.*)",
        "transforms.route.topic.replacement": "$1",
        "transforms.row.type": "io.debezium.transforms.ExtractNewRecordState",
        "transforms.row.add.fields": "op",
    },
}
TABLES = """
create table payments (
    shop int, id bigint, primary key (shop, id),
    amount numeric(10, 2), hundreds numeric(5, -2), rate numeric, rates numeric[],
    risk float8, tags text[], due date, at timestamptz, note text default 'none', label text
);
create table reviews (id serial primary key, payment_id bigint, label text, note text);
"""
PAYMENTS = """
insert into payments
select 1, n, 12.5 + 500 * (n % 2), 300, 0.125, '{{1.5, 2}}', 'NaN', '{{a, b}}', '2026-03-01',
    '2026-03-01T12:00Z'::timestamptz + n * interval '1 second', null, null
from generate_series({}, {}) n;
"""
LABEL = "case when id % 2 = 1 then 'fraud' else 'fine' end"
LATER = f"""
update payments set label = {LABEL}, amount = 0 where id <= 40;
update payments set note = 'seen';
update payments set label = 'fine' where id = 1;
insert into reviews (payment_id) select id from payments where id > 40 order by id;
update reviews set label = (select {LABEL} from payments where id = payment_id);
delete from payments where id = 2;
"""
ROW = {
    "shop": 1,
    "id": 60,
    "amount": 12.5,
    "hundreds": 300,
    "rate": 0.125,
    "rates": [1.5, 2],
    "risk": None,
    "tags": ["a", "b"],
    "due": "2026-03-01",
    "note": None,
    "label": None,
    "at": "2026-03-01T12:01:00.000000Z",
}


@pytest.fixture(scope="module")
def captured(broker, tmp_path_factory):
    """20 rows in the snapshot, 40 inserted after it, and then the labels. Gives the prefixes."""
    prefixes = {style: f"{style}_{uuid.uuid4().hex[:8]}" for style in STYLES}
    connectors = {prefixes[style]: properties for style, properties in STYLES.items()}
    with ExitStack() as stack:
        client = stack.enter_context(closing(connect(broker.address)))
        database = stack.enter_context(postgres())

        def await_messages(table, count):
            for prefix in connectors:
                topic = f"{prefix}.public.{table}"
                eventually(lambda t=topic: len(read_all(client, t)) >= count, 180, 0.5)

        for prefix in connectors:
            new_topic(client, name=f"{prefix}.public.payments")
            new_topic(client, name=f"{prefix}.public.reviews")
        database.run(TABLES + PAYMENTS.format(1, 20))
        folder = tmp_path_factory.mktemp("connect")
        stack.enter_context(debezium(broker.address, database, folder, connectors))
        await_messages("payments", 20)
        database.run(PAYMENTS.format(21, 60) + LATER + PAYMENTS.format(61, 62))
        await_messages("payments", 60 + 40 + 60 + 1 + 1 + 2)
        await_messages("reviews", 40)
        yield client, prefixes


@pytest.mark.parametrize("style", STYLES)
def test_a_row_and_its_key_read_as_the_table_has_them(captured, style):
    client, prefixes = captured
    message = read_all(client, f"{prefixes[style]}.public.payments")[59]
    reader = decoder(settings={"id_from_key": True})
    # Connect writes a default for a null, unless told not to. Only a schema tells a date.
    written = {} if style == "bare" else {"note": "none"}
    written |= {} if style == "schemas" else {"due": 20513}
    assert reader.value(message.value) == ROW | written
    assert reader.key(message.key) == '{"id":60,"shop":1}'


@pytest.mark.parametrize("style", STYLES)
def test_a_worker_predicts_each_insert_and_learns_each_late_label(
    broker, captured, style, tmp_path
):
    client, prefixes = captured
    app = prefixes[style]
    output = new_topic(client)
    named = ["--bootstrap-servers", broker.address, "--app", app]
    topics = ["--input", f"{app}.public.payments", "--labels", f"{app}.public.reviews"]
    options = ["--output", output, "--label-id", "payment_id", "--time", "at"]
    options += ["--metrics-address", "off"]

    def state():
        export = subprocess.run([*STREAMNB, "export", *named, tmp_path / "state"])
        return export.returncode == 0 and load(tmp_path / "state").stats()

    with subprocess.Popen([*STREAMNB, "serve", *named, *topics, *options]) as worker:
        try:
            eventually(lambda: len(read_all(client, output)) >= 62, 60, 0.5)
            eventually(lambda: (stats := state()) and stats["examples"] >= 60, 30, 1)
        finally:
            worker.terminate()
    assert worker.returncode == 0
    predictions = [json.loads(message.value) for message in read_all(client, output)]
    assert [prediction["id"] for prediction in predictions] == list(range(1, 63))
    assert [prediction["prediction"] for prediction in predictions[60:]] == ["fraud", "fine"]
    assert read_all(client, f"{app}-dead-letters") == []
    stats = state()
    assert (stats["examples"], stats["counts"]["corrected"]) == (60, 1)
