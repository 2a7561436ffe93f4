"""Writes the made-up files that docs/routing.md and docs/spam.md work on.

tickets.csv has closed tickets with their team, open.csv has new ones, and mail.csv has mail.
"""

import csv
import random

TEAMS = {
    "accounts": "password login locked reset username email",
    "billing": "invoice charged card receipt tax payment",
    "refunds": "refund money back charged cancel return",
    "shipping": "parcel late tracking courier address delivery",
    "returns": "return broken label exchange size parcel",
    "mobile": "app crash android iphone update login",
    "website": "page error slow browser checkout basket",
    "privacy": "delete data consent export email unsubscribe",
    "sales": "quote discount volume upgrade plan invoice",
    "api": "token webhook endpoint limit error timeout",
    "security": "hacked phishing suspicious password fraud card",
    "stores": "shop hours staff pickup stock exchange",
}
MAIL = {
    "spam": "win cash prize free offer click urgent account claim",
    "ham": "lunch meeting notes report tomorrow invoice account free thanks",
}
FILLER = "hello please my the is not can you help with today still why again this order"


def text(rng: random.Random, topic: str, others: dict[str, str]) -> str:
    words = rng.sample(topic.split(), rng.randint(1, 4)) + rng.sample(FILLER.split(), 4)
    if rng.random() < 0.4:
        words.append(rng.choice(" ".join(others.values()).split()))
    rng.shuffle(words)
    return " ".join(words)


def ticket(rng: random.Random, number: int) -> dict:
    (team,) = rng.choices(list(TEAMS), range(len(TEAMS) + 3, 3, -1))
    plan = rng.choices(["free", "business"], [1, 4 if team in ("sales", "api") else 0.3])[0]
    return {"id": f"T{number}", "plan": plan, "text": text(rng, TEAMS[team], TEAMS), "team": team}


def mail(rng: random.Random) -> dict:
    kind = "spam" if rng.random() < 0.2 else "ham"
    links = int(rng.expovariate(0.4 if kind == "spam" else 1.5))
    return {"text": text(rng, MAIL[kind], MAIL), "links": links, "label": kind}


def write(name: str, rows: list[dict], columns: str) -> None:
    with open(name, "w", newline="") as file:
        table = csv.DictWriter(file, columns.split(), extrasaction="ignore")
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    rng = random.Random(0)
    tickets = [ticket(rng, number) for number in range(8200)]
    tickets[8001]["text"] = "asdf qwer"
    write("tickets.csv", tickets[:8000], "id plan text team")
    write("open.csv", tickets[8000:], "id plan text")
    write("mail.csv", [mail(rng) for _ in range(5000)], "text links label")
