"""Writes the made-up payments.csv and chargebacks.csv that docs/fraud.md works on.

One payment in 200 is fraud, and is charged back 1 to 10 days later. No other payment gets a label.
"""

import csv
import random
from datetime import datetime, timedelta

PAYMENTS = 200_000
DAYS = 90
FRAUD_SHARE = 0.005
# Each value's weight among good payments, and among frauds.
SHOPS = {"groceries": (50, 5), "fuel": (25, 5), "travel": (20, 30), "gift cards": (5, 60)}
DEVICES = {"known": (93, 25), "new": (7, 75)}


def payment(rng: random.Random, is_fraud: bool) -> dict:
    def pick(weights: dict[str, tuple[int, int]]) -> str:
        return rng.choices(list(weights), [pair[is_fraud] for pair in weights.values()])[0]

    return {
        "amount": round(rng.lognormvariate(5 if is_fraud else 3.3, 0.9), 2),
        "account_days": int(rng.expovariate(1 / (60 if is_fraud else 700))),
        "shop": pick(SHOPS),
        "device": pick(DEVICES),
    }


def write(name: str, rows: list[dict]) -> None:
    with open(name, "w", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    rng, start = random.Random(0), datetime(2026, 1, 1)
    payments, chargebacks = [], []
    for number in range(PAYMENTS):
        at = start + timedelta(seconds=number * DAYS * 86400 // PAYMENTS)
        is_fraud = rng.random() < FRAUD_SHARE
        payments.append({"id": f"p{number}", "at": at, **payment(rng, is_fraud)})
        reported = at + timedelta(hours=rng.randint(24, 240))
        if is_fraud and reported < start + timedelta(DAYS):
            chargebacks.append({"payment": f"p{number}", "at": reported})
    write("payments.csv", payments)
    write("chargebacks.csv", chargebacks)
