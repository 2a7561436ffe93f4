"""Writes the made-up payments.csv and chargebacks.csv that docs/fraud.md works on.

About one payment in 200 is fraud, and is charged back 1 to 10 days later. No other gets a label.
A stolen card makes a few quick payments that are large for its owner. At a bad terminal, ordinary
payments turn out to be fraud for a month.
"""

import csv
import random
from datetime import datetime, timedelta

START, DAYS = datetime(2026, 1, 1), 90
PAYMENTS, CARDS, TERMINALS = 200_000, 2000, 3000
STOLEN_CARDS, BAD_TERMINALS, BAD_DAYS = 170, 14, 30
# Each value's weight among owners' payments, and among thieves'.
SHOPS = {"groceries": (50, 30), "fuel": (25, 20), "travel": (20, 25), "gift cards": (5, 25)}
DEVICES = {"known": (90, 50), "new": (10, 50)}


def made_up(seed: int) -> list[dict]:
    """The payments in order of time. One that is fraud has the time that it was `reported`."""
    rng = random.Random(seed)
    usual = [rng.lognormvariate(3.3, 0.9) for _ in range(CARDS)]
    bad_from = {t: rng.uniform(-10, DAYS - 10) for t in rng.sample(range(TERMINALS), BAD_TERMINALS)}

    def payment(day: float, card: int, is_stolen: bool) -> dict:
        def pick(weights: dict[str, tuple[int, int]]) -> str:
            return rng.choices(list(weights), [pair[is_stolen] for pair in weights.values()])[0]

        terminal = rng.randrange(TERMINALS)
        is_fraud = is_stolen or 0 <= day - bad_from.get(terminal, DAYS) < BAD_DAYS
        at = START + timedelta(seconds=int(day * 86400))
        return {
            "at": at,
            "card": f"c{card}",
            "terminal": f"t{terminal}",
            "amount": round(usual[card] * rng.lognormvariate(1.5 if is_stolen else 0, 0.45), 2),
            "shop": pick(SHOPS),
            "device": pick(DEVICES),
            "reported": at + timedelta(hours=rng.randint(24, 240)) if is_fraud else None,
        }

    payments = []
    for _ in range(STOLEN_CARDS):
        card, day = rng.randrange(CARDS), rng.uniform(0, DAYS - 1)
        payments += [payment(day + rng.random() / 2, card, True) for _ in range(rng.randint(2, 6))]
    while len(payments) < PAYMENTS:
        payments.append(payment(rng.uniform(0, DAYS), rng.randrange(CARDS), False))
    payments.sort(key=lambda each: each["at"])
    return [{"id": f"p{number}", **each} for number, each in enumerate(payments)]


def write(name: str, rows: list[dict]) -> None:
    with open(name, "w", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    payments, end = made_up(0), START + timedelta(DAYS)
    reports = [{"payment": each["id"], "at": each.pop("reported")} for each in payments]
    write("payments.csv", payments)
    write("chargebacks.csv", [report for report in reports if (report["at"] or end) < end])
