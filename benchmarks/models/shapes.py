"""Generated streams of a chosen shape."""

from __future__ import annotations

import numpy as np

from ..streams import Rows


def number_table(fields: int, classes: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    y = rng.permutation(count) % classes
    return rng.normal(rng.normal(0, 0.3, (classes, fields))[y]), y


def as_rows(X: np.ndarray, y: np.ndarray) -> Rows:
    names = [f"field {f}" for f in range(X.shape[1])]
    records = [dict(zip(names, values, strict=True)) for values in X.tolist()]
    return list(zip(records, y.tolist(), strict=True))


def numbers(fields: int, classes: int, count: int) -> Rows:
    return as_rows(*number_table(fields, classes, count))


def categories(fields: int, classes: int, count: int) -> Rows:
    X, y = number_table(fields, classes, count)
    return as_rows(np.char.add("level ", np.round(2 * X).astype(int).astype(str)), y)


def token_ranks(vocabulary: int, length: int, count: int, zipf: bool = True) -> np.ndarray:
    """Word frequencies follow Zipf's law. Without it, every token is as likely as any other."""
    draws = np.random.default_rng(0).random((count, length))
    return ((vocabulary + 1) ** draws).astype(int) - 1 if zipf else (draws * vocabulary).astype(int)


def word(rank: int) -> str:
    return np.base_repr(rank * 7919 + 1296, 36).lower()


def bags(vocabulary: int, length: int, classes: int, count: int, zipf: bool = True) -> Rows:
    ranks = token_ranks(vocabulary, length, count, zipf).tolist()
    rows = []
    for i, drawn in enumerate(ranks):
        bag: dict[str, int] = {}
        for token in map(word, drawn):
            bag[token] = bag.get(token, 0) + 1
        rows.append((bag, i % classes))
    return rows


def texts(vocabulary: int, length: int, classes: int, count: int) -> Rows:
    ranks = token_ranks(vocabulary, length, count).tolist()
    return [({"text": " ".join(map(word, drawn))}, i % classes) for i, drawn in enumerate(ranks)]


def payments(count: int) -> Rows:
    """Cards and shops that come back, a written time, a flag and an amount. A few shops cheat."""
    rng = np.random.default_rng(0)
    cards, shops = rng.integers(1 + count // 25, size=(2, count)).tolist()
    times = np.datetime64("2026-01-01T00:00:00") + np.cumsum(rng.integers(60, size=count))
    amounts = rng.lognormal(3, 1, count).round(2).tolist()
    return [
        (
            {"card": f"c{card}", "shop": f"s{shop}", "at": at, "web": card % 3 == 0, "sum": amount},
            int(shop % 12 == 0 and amount > 15),
        )
        for card, shop, at, amount in zip(cards, shops, map(str, times), amounts, strict=True)
    ]
