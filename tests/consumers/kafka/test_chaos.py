"""`pytest -m chaos`: long runs of faults on a real broker that can be stopped."""

import itertools
import random
import signal
import time
from contextlib import closing

import pytest

from streamnb.consumers.cli.signals import GRACE_SECONDS
from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.clients import CLIENTS, connect
from tests.consumers.kafka.folders import mistreat
from tests.consumers.kafka.live import ON_DISK, Feed, LiveApp, labelled
from tests.consumers.kafka.support import eventually, new_topic, unique

pytestmark = [pytest.mark.chaos, pytest.mark.broker, pytest.mark.timeout(1200)]

FAULTS = ["kill"] * 16 + ["terminate"] * 6 + ["pause"] * 5 + ["restart", "restart", "crash"]
PAST_THE_SESSION = 14  # seconds


@pytest.mark.parametrize("place", ["memory", "disk"])
@pytest.mark.parametrize("client", CLIENTS)
def test_three_workers_through_thirty_faults(client, place, local_broker, tmp_path):
    chance = random.Random(client)
    with LiveApp(local_broker.address, client, tmp_path, 6, 2) as app:
        if place == "disk":
            app.program = ON_DISK

        def serve(slot):
            named = ["--instance", "pod-0"] if slot == 0 else []
            if place == "disk":
                mistreat(folder := tmp_path / f"state-{slot}", chance)
                named += ["--state-dir", folder]
            return app.serve("--snapshot-every", "5s", "--connect-timeout", "5m", *named)

        workers = [serve(slot) for slot in range(3)]
        app.watch_journal()
        feed = Feed(app)
        for fault in chance.sample(FAULTS, len(FAULTS)):
            # Half of the faults wait for predictions to flow. The others strike a recovery.
            if chance.random() < 0.5:
                app.await_predictions(len(app.predictions) + 100)
            time.sleep(chance.random() * 2)
            worker = workers[slot := chance.randrange(3)]
            assert [each.poll() for each in workers] == [None] * 3, "a worker gave up"
            if fault == "pause":
                worker.send_signal(signal.SIGSTOP)
                time.sleep(PAST_THE_SESSION)
                worker.send_signal(signal.SIGCONT)
            elif fault in ("restart", "crash"):
                local_broker.restart(kill=fault == "crash")
            else:
                if fault == "terminate":
                    app.await_log(worker, "restored")
                    app.terminate(worker)
                worker.kill()
                worker.wait()
                workers[slot] = serve(slot)
        feed.end()
        app.await_versions(2 * feed.sent)
        app.await_predictions(feed.sent)
        app.await_all_serving(workers)
        assert app.client.offsets([app.app.journal], port.START)[app.app.journal] > 0
        if place == "disk":
            assert app.client.offsets([app.app.segments], port.END)[app.app.segments] > 0
        app.assert_all_agree(workers, labels=feed.sent)


def test_workers_wait_for_an_absent_broker_and_can_stop_meanwhile(local_broker, tmp_path):
    first, second = (LiveApp(local_broker.address, client, tmp_path) for client in CLIENTS)
    with first, second:
        apps = first, second
        for app in apps:
            app.serve()
            app.feed(labelled(0, 10))
            app.await_predictions(10)
        local_broker.stop()
        try:
            for app in apps:
                app.await_log(app.processes[0], "retrying")
                app.serve("--connect-timeout", "5m")
                app.processes[0].send_signal(signal.SIGTERM)
                assert app.processes[0].wait(GRACE_SECONDS + 5) == 0
                app.await_log(app.processes[1], "retrying")
        finally:
            local_broker.start()
        for app in apps:
            app.send(labelled(10, 20))
            app.await_predictions(20)
            app.assert_each_answered_once()


@pytest.mark.parametrize(("client", "step"), list(itertools.product(CLIENTS, ["flush", "commit"])))
def test_no_step_of_a_transaction_outwaits_an_absent_broker(client, step, local_broker):
    with closing(connect(local_broker.address, client)) as connection:
        topic = new_topic(connection)
        with closing(eventually(lambda: connection.producer(unique("id")))) as producer:
            producer.begin()
            producer.send(topic, None, b"acknowledged")
            producer.flush()
            local_broker.stop(kill=True)
            try:
                if step == "flush":
                    producer.send(topic, None, b"never acknowledged")
                with pytest.raises(port.Interrupted):
                    getattr(producer, step)()
            finally:
                local_broker.start()
