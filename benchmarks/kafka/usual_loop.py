"""The usual river and kafka-python loop: default settings, no transactions, nothing saved."""

import json
import sys

from kafka import KafkaConsumer, KafkaProducer
from river.naive_bayes import GaussianNB


def main(address: str, group: str, source: str, output: str) -> None:
    consumer = KafkaConsumer(
        source, bootstrap_servers=address, group_id=group, auto_offset_reset="earliest"
    )
    producer = KafkaProducer(bootstrap_servers=address)
    model = GaussianNB()
    for message in consumer:
        record = json.loads(message.value)
        record.pop("id", None)
        label = record.pop("label")
        probabilities = model.predict_proba_one(record)
        model.learn_one(record, label)
        best = max(probabilities, key=probabilities.get, default=None)
        answer = {"prediction": best, "probabilities": probabilities}
        producer.send(output, json.dumps(answer).encode(), message.key)


if __name__ == "__main__":
    main(*sys.argv[1:])
