"""Entities and dates, in a model that is used directly."""

import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from streamnb import BadInput, NaiveBayes
from streamnb.snapshot import digest, from_bytes, to_bytes
from tests.models.support import taught

SEEDS = range(3)
each_seed = pytest.mark.parametrize("seed", SEEDS)
ODD_AMOUNT = "amount, for this card"


def payments(count, seed=0, cards=300, name=str):
    """Fraud is an amount that is four times the card's usual, which other cards pay every day."""
    rng = random.Random(seed)
    usual = [rng.uniform(10, 400) for _ in range(cards)]
    rows = []
    for _ in range(count):
        card, is_fraud = rng.randrange(cards), rng.random() < 0.03
        amount = usual[card] * rng.uniform(0.7, 1.3) * (4 if is_fraud else 1)
        rows.append(({"card": name(card), "amount": amount}, is_fraud))
    return rows


def scores(model, rows):
    found = []
    for x, y in rows:
        found.append(model.predict_proba_one(x).get(True, 0.0))
        model.learn_one(x, y)
    return np.array(found)


def entities_of(values, field="v"):
    rows = [({field: value}, n % 2) for n, value in enumerate(values)]
    return taught(NaiveBayes(trees=0), rows).describe()["entities"]


def declared(rows=(), **settings):
    return taught(NaiveBayes(fields={"card": "entity"}, **settings), rows)


@each_seed
@pytest.mark.parametrize("name", [int, "card-{}".format], ids=["numbers", "text"])
def test_an_amount_that_is_odd_for_its_card_is_found(seed, name):
    rows = payments(9000, seed, name=name)
    model = NaiveBayes()
    found = scores(model, rows)[6000:]
    assert model.describe()["entities"] == ["card"]
    assert average_precision_score([y for _, y in rows[6000:]], found) > 0.95


@each_seed
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.randrange(100),
        lambda rng: float(rng.randrange(2000)),
        lambda rng: 4_000_000_000_000_000 + 7919 * rng.randrange(500),
        lambda rng: 1_234_000_000 + 104_729 * rng.randrange(500),
        lambda rng: 7919 * int(5000 ** rng.random()) % 100_003,
        lambda rng: f"user{int(5000 ** rng.random())}@example.com",
        lambda rng: f"Shop {rng.randrange(300)}" + rng.choice(["", " & Sons"]),
    ],
)
def test_many_values_that_keep_coming_back_are_entities(seed, draw):
    rng = random.Random(seed)
    assert entities_of([draw(rng) for _ in range(12_000)]) == ["v"]


@each_seed
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: n,
        lambda rng, n: f"{rng.getrandbits(64):x}",
        lambda rng, n: n - rng.randrange(3) * (rng.random() < 0.05),
        lambda rng, n: f"order {n // 4}",
        lambda rng, n: "spam" if n % 5 else f"text {n}",
        lambda rng, n: " ".join(rng.choices(["pay", "help", "now", "me", "login"], k=3)),
        lambda rng, n: rng.randrange(20),
        lambda rng, n: int(rng.gauss(2000, 200)),
        lambda rng, n: int(rng.lognormvariate(4, 1)),
        lambda rng, n: rng.randrange(500) * (rng.random() < 0.3),
        lambda rng, n: 100 * int(rng.lognormvariate(4, 1)) + rng.choice([0, 0, 0, 99, 99, 50]),
        lambda rng, n: rng.randrange(500) + 0.5,
        lambda rng, n: str(datetime(2026, 1, 1) + timedelta(rng.randrange(300))),
    ],
)
def test_unique_ids_quantities_and_dates_are_not(seed, draw):
    rng = random.Random(seed)
    assert entities_of([draw(rng, n) for n in range(12_000)]) == []


def test_ids_that_were_given_out_by_popularity_are_known_by_their_name():
    rng = random.Random(0)
    ranks = [int(3000 ** rng.random()) for _ in range(12_000)]
    assert [entities_of(ranks, name) for name in ("paid", "user_id")] == [[], ["user_id"]]


@each_seed
def test_amounts_in_cents_have_a_history_from_the_start(seed):
    rows = [(x | {"amount": int(100 * x["amount"])}, y) for x, y in payments(9000, seed, name=int)]
    found = scores(NaiveBayes(), rows)[6000:]
    assert average_precision_score([y for _, y in rows[6000:]], found) > 0.95


def test_an_entity_is_the_same_as_a_number_a_whole_float_and_digits():
    model = declared(payments(3000, name=int))
    answers = [model.explain_one({"card": card, "amount": 900}) for card in (7, 7.0, " 7")]
    assert answers[0].shares[ODD_AMOUNT] != 0
    assert answers[0] == answers[1] == answers[2]


def test_an_entity_that_is_missing_new_or_seen_once_says_nothing():
    model = declared([*payments(3000), ({"card": "once", "amount": 5}, True)])
    for card in (None, "new", "once"):
        assert model.explain_one({"card": card, "amount": 900}).shares.keys() <= {"card", "amount"}


def test_explanations_are_in_the_users_words_and_add_up():
    model, x = declared(payments(3000)), {"card": "7", "amount": 2000}
    why, chances = model.explain_one(x, True), model.predict_proba_one(x)
    assert why.shares.keys() == {"card", "amount", ODD_AMOUNT, "card's recent labels"}
    assert why.log_odds == pytest.approx(np.log(chances[True] / chances[False]))
    assert ODD_AMOUNT in model.describe()["fields"]
    assert model.field_names == ["amount", "card"]


@pytest.mark.parametrize("place", [0, 1, 2, 10])
@pytest.mark.parametrize("absurd", [1e12, -1e12, 1e100])
def test_one_absurd_amount_does_not_blind_an_entity(place, absurd):
    amounts = [50 + 10 * np.sin(n) for n in range(25)]
    amounts[place] = absurd
    model = declared(payments(4000) + [({"card": "x", "amount": a}, False) for a in amounts])
    assert [model.predict_one({"card": "x", "amount": a}) for a in (50, 200)] == [False, True]


@each_seed
@pytest.mark.parametrize("classes", [3, 12])
def test_an_entitys_recent_labels_follow_it_when_it_changes(seed, classes):
    rng = random.Random(seed)
    team, rows = [rng.randrange(classes) for _ in range(200)], []
    for _ in range(12_000):
        card = rng.randrange(200)
        team[card] = rng.randrange(classes) if rng.random() < 0.1 else team[card]
        rows.append(({"card": f"c{card}"}, f"team {team[card]}"))
    model, right = NaiveBayes(), []
    for x, y in rows:
        right.append(model.predict_one(x) == y)
        model.learn_one(x, y)
    assert np.mean(right[8000:]) > 0.87


@each_seed
def test_a_burst_is_told_from_an_entitys_usual_pace(seed):
    rng, events = random.Random(seed), []
    for card in range(150):
        usual, at = 10 ** rng.uniform(2, 5), 1.7e9
        for _ in range(40):
            is_burst = rng.random() < 0.1
            at += usual * rng.uniform(0.5, 1.5) / (30 if is_burst else 1)
            events.append((rng.random() + len(events) % 40, {"card": card, "at": at}, is_burst))
    rows = [event[1:] for event in sorted(events)]
    found = scores(declared(), rows)[3000:]
    assert average_precision_score([y for _, y in rows[3000:]], found) > 0.95


@each_seed
def test_blocks_of_one_class_do_not_teach_that_the_last_block_goes_on(seed):
    rng = random.Random(seed)
    labels = [rng.random() < 0.2 for _ in range(8500)]
    rows = [({"card": f"c{rng.randrange(100)}", "v": rng.gauss(3 * y, 1)}, y) for y in labels]
    blocks = [sorted(rows[n : n + 2000], key=lambda row: row[1]) for n in range(0, 8000, 2000)]
    model = taught(NaiveBayes(), [row for block in blocks for row in block])
    assert model.describe()["entities"] == ["card"]
    assert np.mean([model.predict_one(x) == y for x, y in rows[8000:]]) > 0.9


def test_unlearning_mends_an_entitys_history():
    rows, x = payments(3000), {"card": "7", "amount": 100}
    model, clean = declared(rows), declared(rows)
    model.learn_one(x, True)
    model.unlearn_one(x, True)
    mended, expected = (
        each.to_state()["learned"]["history"]["entities"] for each in (model, clean)
    )
    now, then = list(mended["keys"]).index, list(expected["keys"]).index
    key = mended["keys"][-1]
    assert mended["totals"][now(key)].tolist() == expected["totals"][then(key)].tolist()
    assert mended["labels"][now(key)][:5].tolist() == expected["labels"][then(key)][:5].tolist()


def test_the_least_recently_seen_entity_goes_first_and_is_counted():
    model = declared(payments(3000, cards=100), max_entities=100)
    for n in range(150):
        model.learn_one({"card": f"new {n}", "amount": 1}, False)
        model.learn_one({"card": "7", "amount": 100 + n % 9}, False)
    known = [ODD_AMOUNT in model.explain_one({"card": c, "amount": 1}).shares for c in "78"]
    assert known == [True, False]
    assert model.describe()["dropped"]["entities"] == 150


def test_history_is_the_same_however_the_records_come():
    rows = payments(4000, name=int)
    expected = digest(taught(NaiveBayes(max_entities=200), rows))

    asked = NaiveBayes(max_entities=200)
    for n, (x, y) in enumerate(rows):
        asked.predict_one(rows[n // 2][0])
        asked.predict_one(x)
        asked.learn_one(dict(reversed(x.items())) if n % 2 else x, y)
        if n % 700 == 0:
            asked = from_bytes(to_bytes(asked)).subject
    batched = NaiveBayes(max_entities=200)
    batched.learn_many(pd.DataFrame([x for x, _ in rows]), [y for _, y in rows])
    assert asked.describe()["dropped"]["entities"] > 0
    assert digest(asked) == digest(batched) == expected


def test_a_refused_record_leaves_no_history():
    model = declared(payments(500))
    before = digest(model)
    with pytest.raises(BadInput):
        model.learn_one({"card": "7", "amount": 1}, None)
    with pytest.raises(BadInput):
        model.unlearn_one({"card": "7", "amount": 1, "other": 2}, True)
    assert digest(model) == before


def test_merged_models_know_the_entities_of_both():
    first, second = payments(4000, 1, name="a{}".format), payments(4000, 2, name="b{}".format)
    model = taught(NaiveBayes(), first).merge(taught(NaiveBayes(), second))
    for rows in (first, second):
        usual = [x for x, y in rows[-200:] if not y]
        odd = [x | {"amount": 4 * x["amount"]} for x in usual]
        assert np.mean(model.predict_many(odd)) > 0.9
        assert np.mean(model.predict_many(usual)) < 0.02


SPELLINGS = {
    "datetime": lambda at: at,
    "naive": lambda at: at.replace(tzinfo=None),
    "iso": lambda at: at.strftime("%Y-%m-%dT%H:%M:%SZ"),
    "words": lambda at: at.strftime("%d %b %Y %H:%M:%S"),
    "seconds": lambda at: int(at.timestamp()),
    "milliseconds": lambda at: int(at.timestamp()) * 1000,
    "local": lambda at: at.replace(tzinfo=timezone(timedelta(hours=at.day % 24 - 12))).isoformat(),
}


@pytest.mark.parametrize("spelled", SPELLINGS.values(), ids=SPELLINGS)
def test_a_date_gives_its_hour_and_its_weekday(spelled):
    rng, start = random.Random(0), datetime(2026, 1, 1, tzinfo=UTC)
    moments = [start + timedelta(seconds=rng.randrange(300 * 86400)) for _ in range(2500)]
    rows = [({"at": spelled(at)}, at.hour < 6 or at.weekday() == 6) for at in moments]
    model = taught(NaiveBayes(), rows[:2000])
    assert np.mean([model.predict_one(x) == y for x, y in rows[2000:]]) > 0.98
    assert model.explain_one(rows[0][0]).shares.keys() >= {"hour of at", "weekday of at"}
    assert (
        "hour of at" not in taught(NaiveBayes(fields={"at": "category"}), rows).describe()["fields"]
    )
