"""`predict_proba_one` plus `learn_one`, in microseconds a record, beside the peers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from river import feature_extraction, naive_bayes

import streamnb

from ..quality.corpus import is_text
from ..streams import Rows, read_stream, stream_names
from ..tables import heading, row
from . import peers, shapes
from .moa import moa_microseconds
from .reading import dict_reader
from .timing import best_seconds, figure, per_record, ratio

GRID = [(3, 2), (5, 2), (10, 2), (30, 2), (100, 2), (1000, 2)]
GRID += [(20, 7), (5, 26), (30, 26), (100, 26), (10, 100), (1000, 100)]
TOKEN_MODELS = ["MultinomialNB", "ComplementNB", "BernoulliNB"]


def generated_numbers() -> Iterator[tuple[str, Rows]]:
    for fields, classes in GRID:
        count = min(6000, 1_000_000 // fields)
        yield f"{fields:,} fields, {classes} classes", shapes.numbers(fields, classes, count)


def real(kind: str) -> Iterator[tuple[str, Rows]]:
    for name in stream_names():
        rows = read_stream(name, 6000)
        strings = {isinstance(value, str) for value in rows[0][0].values()}
        found = "text" if is_text(rows) else "mixed" if True in strings else "numbers"
        if found == kind and len(rows) >= 1000:
            yield name, rows


def gaussian() -> None:
    columns = "streamnb", "With half_life", "river", "Ratio", "Reading the dict", "Slower by"
    heading("GaussianNB, µs a record", "Stream", *columns)
    reader = dict_reader()
    for name, rows in [*generated_numbers(), *real("numbers")]:
        models = streamnb.GaussianNB(), streamnb.GaussianNB(half_life=1000)
        ours, fading, river, reading = per_record(rows, *models, naive_bayes.GaussianNB(), reader)
        beside = figure(river), ratio(river, ours), figure(reading), ratio(ours, reading)
        row(name, figure(ours), figure(fading), *beside)


def backtest() -> None:
    heading("GaussianNB.predict_learn_many, µs a row", "Stream", "streamnb", "MOA", "Ratio")
    for name, rows in [*generated_numbers(), *real("numbers")]:
        X, y = np.array([list(x.values()) for x, _ in rows], float), [y for _, y in rows]
        (best,) = best_seconds(lambda X=X, y=y: streamnb.GaussianNB().predict_learn_many(X, y))
        ours, moa = 1e6 * best / len(rows), moa_microseconds(rows)
        row(name, figure(ours), *((figure(moa), ratio(moa, ours)) if moa else ("no JDK", "")))


def counts() -> None:
    columns = "streamnb", "With half_life", "No new word", "river", "Ratio"
    heading("The count models, µs a record", "Model and stream", *columns)
    bag = feature_extraction.BagOfWords(on="text")
    streams = [
        (f"{length} words of 1,000, {classes} classes", shapes.bags(1000, length, classes, 3000))
        for length, classes in [(10, 2), (200, 2), (20, 20)]
    ]
    streams += [(name, [(bag.transform_one(x), y) for x, y in rows]) for name, rows in real("text")]
    cases = [(model, name, rows) for model in TOKEN_MODELS for name, rows in streams]
    cases += [
        ("CategoricalNB", f"{fields} fields, {classes} classes", rows)
        for fields, classes in [(5, 2), (100, 2), (20, 20)]
        for rows in [shapes.categories(fields, classes, 3000)]
    ]
    for model, name, rows in cases:
        kind = getattr(streamnb, model)
        versed = kind()
        for x, y in rows:
            versed.learn_one(x, y)
        models = kind(), kind(half_life=1000), versed, getattr(naive_bayes, model)()
        times = per_record(rows, *models)
        row(f"{model}, {name}", *map(figure, times), ratio(times[-1], times[0]))


def default() -> None:
    columns = "streamnb", "With half_life", "trees=0", "river", "Ratio", "Vowpal Wabbit", "Ratio"
    heading("NaiveBayes, µs a record", "Stream", *columns)
    streams = [*generated_numbers(), *real("numbers"), *real("mixed"), *real("text")]
    streams += [(f"Texts of {n} words", shapes.texts(50_000, n, 2, 3000)) for n in (10, 300)]
    for name, rows in streams:
        models = [streamnb.NaiveBayes(**each) for each in ({}, {"half_life": 1000}, {"trees": 0})]
        theirs = peers.text_pipeline() if is_text(rows) else peers.random_forest(rows)
        ours, fading, naive, river, wabbit = per_record(rows, *models, theirs, peers.Wabbit(rows))
        beside = figure(river), ratio(river, ours), figure(wabbit), ratio(wabbit, ours)
        row(name, figure(ours), figure(fading), figure(naive), *beside)
