"""What a sender can do to a text: pad it, wrap it in markup, or send it thousands of times."""

from __future__ import annotations

import random
import string
from collections import Counter
from statistics import fmean

from streamnb import NaiveBayes

from ..streams import Rows
from ..tables import heading, row
from .corpus import shuffled
from .stresses import taught

TRICKS = "1,000 junk words", "30 kB of CSS", "One text learned 5,000 times"


def junk(rng: random.Random) -> str:
    lengths = rng.choices(range(3, 10), k=1000)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=length)) for length in lengths)


def style(rng: random.Random) -> str:
    rule = ".c{} {{ color: #{:06x}; margin: 0 auto; font-size: 12px }}\n"
    return f"<style>{''.join(rule.format(i, rng.getrandbits(24)) for i in range(540))}</style>"


def accuracy(model: NaiveBayes, rows: Rows) -> float:
    return fmean(model.predict_one(x) == y for x, y in rows)


def costs(rows: Rows, seed: int, held_out: int = 1000) -> list[float]:
    """The points of accuracy that each trick costs, on held-out texts."""
    rng, rows = random.Random(seed), shuffled(rows, seed)
    model, held = taught(rows[:-held_out]), rows[-held_out:]
    plain, paddings, css = accuracy(model, held), [junk(rng) for _ in range(50)], style(rng)
    padded = [({"text": f"{x['text']} {rng.choice(paddings)}"}, y) for x, y in held]
    wrapped = [({"text": f"{css}<p>{x['text']}</p>"}, y) for x, y in held]
    tricked = [accuracy(model, padded), accuracy(model, wrapped)]
    rarest = Counter(y for _, y in rows).most_common()[-1][0]
    spam = next(x for x, y in rows if y == rarest)
    model.learn_many([spam] * 5000, [rarest] * 5000)
    return [100 * (plain - after) for after in [*tricked, accuracy(model, held)]]


def report(streams: dict[str, Rows], seeds: range) -> None:
    heading("Points of accuracy lost, in the worst seed", "Stream", *TRICKS)
    for name, rows in streams.items():
        by_trick = zip(*[costs(rows, seed) for seed in seeds], strict=True)
        row(name, *[f"{max(lost):.1f}" for lost in by_trick])
