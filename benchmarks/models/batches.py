"""`learn_many` and `predict_proba_many` beside scikit-learn, and the other calls on a model."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from sklearn import naive_bayes

import streamnb
from streamnb.models import MODELS

from ..tables import heading, row
from . import shapes
from .timing import best_seconds, figure, ratio, seconds


def sparse_counts(vocabulary: int, length: int, classes: int, count: int) -> tuple[Any, Any]:
    columns = shapes.token_ranks(vocabulary, length, count).ravel()
    rows = np.repeat(np.arange(count), length)
    X = scipy.sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(count, vocabulary))
    return X, np.arange(count) % classes


def compare(model: str, title: str, X: Any, y: Any) -> None:
    ours, theirs = getattr(streamnb, model), getattr(naive_bayes, model)
    learn = best_seconds(lambda: ours().learn_many(X, y), lambda: theirs().fit(X, y))
    taught, fitted = ours(), theirs().fit(X, y)
    taught.learn_many(X, y)
    predict = best_seconds(lambda: taught.predict_proba_many(X), lambda: fitted.predict_proba(X))
    cells = [(figure(1e3 * mine), ratio(peer, mine)) for mine, peer in (learn, predict)]
    row(f"{model}, {title}", *cells[0], *cells[1])


def batches() -> None:
    columns = "Learn, ms", "Against scikit-learn", "Predict, ms", "Against scikit-learn"
    heading("Batches", "Model and batch", *columns)
    for count, fields, classes in [(100, 10, 2), (100_000, 10, 2), (20_000, 100, 26)]:
        X, y = shapes.number_table(fields, classes, count)
        title = f"{count:,} rows of {fields} fields, {classes} classes"
        compare("GaussianNB", title, X, y)
        compare("CategoricalNB", title, np.abs(2 * X).astype(int), y)
    for model in ("MultinomialNB", "ComplementNB", "BernoulliNB"):
        for count, classes in [(100, 2), (50_000, 2), (50_000, 20)]:
            title = f"{count:,} rows of 30 words of 50,000, {classes} classes"
            compare(model, title, *sparse_counts(50_000, 30, classes, count))


def other_calls(kind: str, path: Path) -> list[float]:
    make = {"gaussian": shapes.numbers, "auto": shapes.numbers, "categorical": shapes.categories}
    rows = make[kind](20, 5, 5000) if kind in make else shapes.bags(50_000, 20, 5, 5000)
    model = MODELS[kind]()
    calls = [
        lambda: [model.learn_one(x, y) for x, y in rows],
        lambda: [model.predict_one(x) for x, _ in rows],
        lambda: [model.predict_proba_one(x) for x, _ in rows],
        lambda: [model.explain_one(x) for x, _ in rows],
    ]
    times = [1e6 * best / len(rows) for best in best_seconds(*calls)]
    times.append(1e6 * seconds(lambda: [model.unlearn_one(x, y) for x, y in rows]) / len(rows))
    other = MODELS[kind]().merge(model)
    whole = [lambda: model.merge(other), lambda: streamnb.save(model, path)]
    return times + [1e3 * best for best in best_seconds(*whole, lambda: streamnb.load(path))]


def calls() -> None:
    each = [f"{call}, µs" for call in ("Learn", "Predict", "Probabilities", "Explain", "Unlearn")]
    whole = [f"{call}, ms" for call in ("Merge", "Save", "Load")]
    heading("Each call, with 20 fields or words and 5 classes", "Model", *each, *whole)
    with tempfile.TemporaryDirectory() as folder:
        for kind, model in MODELS.items():
            row(model.__name__, *map(figure, other_calls(kind, Path(folder, "model"))))
