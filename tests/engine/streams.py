"""Generated records that suit each model, and small engines to test with."""

import random

from streamnb import Engine, GaussianNB
from streamnb.models import MODELS

WORDS = ["free", "prize", "lunch", "café", "meeting", "win", "today", "call", "🎉", "report"]
CLASSES = ["a", "b", "c"]


def features(kind, c, rng):
    """Fields that lean towards class number `c`, in any order, with some missing."""
    numbers = {"x": rng.gauss(2 * c, 1), "n": float(rng.randrange(3) + c), "y": c + 0.5}
    words = rng.choices(WORDS[3 * c : 3 * c + 4] + WORDS, k=6)
    text = {"body": " ".join(words), "tags": words[:2], "links": rng.randrange(2 + c)}
    categories = {"shop": rng.choice(WORDS[2 * c : 2 * c + 4]), "online": rng.random() < 0.3 * c}
    fields = {"gaussian": numbers, "categorical": categories, "auto": numbers | text | categories}
    items = list(fields.get(kind, text).items())
    rng.shuffle(items)
    return {
        name: value if n == 0 or rng.random() < 0.9 else None
        for n, (name, value) in enumerate(items)
    }


def examples(kind, count, seed=0):
    rng = random.Random(seed)
    classes = [rng.randrange(3) for _ in range(count)]
    return [(features(kind, c, rng), CLASSES[c]) for c in classes]


def messy(kind, count, seed=0):
    """Every row of the engine's table, mixed: one record a second, for a wait of about 100."""
    rng = random.Random(seed)
    for n, (x, label) in enumerate(examples(kind, count, seed)):
        if n % 3 == 0:
            x = {"nested": x}
        near = f"e{n + rng.randrange(-40, 5)}"
        record = rng.choices(
            [
                x | {"id": f"e{n}"},
                x | {"id": f"e{n}", "label": label, "w": rng.choice([0, 0.5, 2])},
                x | {"label": label},
                x | {"id": near},
                x,
                {"id": near, "label": label},
                x | {"label": [label]},
            ],
            [8, 2, 2, 1, 1, 8, 1],
        )[0]
        yield record | {"t": n + (1000 if n > 0.8 * count else 0)}


def messy_engine(kind, half_life=None, **settings):
    usual = {"time": "t", "weight": "w", "label_wait": 100, "default_label": "a", "max_waiting": 60}
    return Engine(MODELS[kind](half_life=half_life), **(usual | settings))


def trained(**settings):
    """v is 0 or 2 in class a and 4 or 6 in b, so P(b | v=4) is 0.98201379."""
    engine = Engine(GaussianNB(), **settings)
    for v, label in [(0, "a"), (2, "a"), (4, "b"), (6, "b")]:
        engine.process({"v": v, settings.get("label", "label"): label})
    return engine


def said(outcome):
    return (
        outcome.status,
        outcome.prediction,
        outcome.probabilities,
        outcome.reason,
        outcome.reasons,
    )


def counts(engine):
    return {name: count for name, count in engine.stats()["counts"].items() if count}
