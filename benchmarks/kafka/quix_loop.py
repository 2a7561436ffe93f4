"""Quix Streams with river, exactly once. The model stays in memory, which is its fastest form.

Quix pins its own confluent-kafka, so this file runs in an environment of its own.
"""

import sys

from quixstreams import Application
from river.naive_bayes import GaussianNB


def main(address: str, group: str, source: str, output: str) -> None:
    app = Application(
        address,
        consumer_group=group,
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        commit_interval=1.0,
        auto_create_topics=False,
        loglevel="ERROR",
    )
    model = GaussianNB()

    def predict_and_learn(record: dict) -> dict:
        record.pop("id", None)
        label = record.pop("label")
        probabilities = model.predict_proba_one(record)
        model.learn_one(record, label)
        best = max(probabilities, key=probabilities.get, default=None)
        return {"prediction": best, "probabilities": probabilities}

    app.dataframe(app.topic(source)).apply(predict_and_learn).to_topic(app.topic(output))
    app.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
