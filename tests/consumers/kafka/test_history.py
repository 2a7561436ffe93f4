"""Entities' history with several workers, which each see only a part of it as it happens."""

import json

import pandas as pd
import pytest

from benchmarks.quality import payments
from tests.consumers.kafka.live import LiveApp
from tests.consumers.kafka.support import eventually
from tests.data import data_file

WEEK, STEP = 7 * 86400, 3 * 3600


@pytest.mark.chaos
@pytest.mark.broker
@pytest.mark.timeout(900)
def test_three_workers_that_are_killed_rank_the_payments_as_a_replay_does(broker, tmp_path):
    log = pd.read_parquet(data_file("payments.parquet"))
    log["at"] = (log["at"] - pd.Timestamp(0)).dt.total_seconds()
    labels = log[["id", "fraud"]].assign(at=log["at"] + WEEK)
    options = "--model", "auto", "--label", "fraud", "--time", "at", "--label-wait", "8d"
    with LiveApp(broker.address, "confluent-kafka", tmp_path, partitions=3, labels=1) as app:
        workers = [app.serve(*options, "--instance", f"w{n}") for n in range(3)]
        app.await_all_serving(workers)
        # A step's labels follow its payments, so that none is known before its time.
        for n, (step, events) in enumerate(log.drop(columns="fraud").groupby(log["at"] // STEP)):
            app.feed(events.to_dict("records"))
            if n % 100 == 99:
                workers[n % 3].kill()
                workers[n % 3] = app.serve(*options, "--instance", f"w{n % 3}")
            sent = events.index[-1] + 1
            eventually(lambda sent=sent: len(app.predictions) >= sent, 120, 0.01)
            app.feed(labels[labels["at"] // STEP == step].to_dict("records"), app.labels)
        answers = [json.loads(message.value) for _, message in app.predictions]
    chances = {answer["id"]: answer["probabilities"].get("1", 0.0) for answer in answers}
    assert len(chances) == len(answers) == len(log)
    live = payments.figures(chances)
    replayed = payments.figures(payments.replayed(tmp_path, *payments.DELAYED)[0])
    print("live", live, "replayed", replayed)
    assert live[:2] == pytest.approx(replayed[:2], abs=0.02)
