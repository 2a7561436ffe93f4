"""What a user would run otherwise. The peers are slow, so their scores are kept on disk."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import lightgbm
import pandas as pd
from river import forest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from ..streams import Rows
from .corpus import stream
from .scoring import Answer, Score, predictions, scored

CACHE = Path(__file__).parents[2] / ".cache" / "peer-scores"
GROWTH = 1.15  # A batch learner is fitted again each time that its past has grown by this much.
CODES = {"employee_access"}  # Streams whose numbers are all codes. Only the peers are told so.

Fit = Callable[[int, int], list[dict[Any, float]]]


def refitted(rows: Rows, fit: Fit) -> Iterator[Answer]:
    """`fit(start, stop)` learns the rows before `start`, and predicts from there to `stop`."""
    labels, start = [y for _, y in rows], 1
    while start < len(rows):
        stop = min(max(int(start * GROWTH), start + 1), len(rows))
        one_class = len(set(labels[:start])) == 1
        chances = [{labels[0]: 1.0}] * (stop - start) if one_class else fit(start, stop)
        yield from zip(chances, labels[start:stop], strict=True)
        start = stop


def categories(name: str) -> list[str]:
    values = {field: value for x, _ in stream(name) for field, value in x.items()}
    return sorted(f for f, value in values.items() if name in CODES or isinstance(value, str))


def boosted_trees(name: str) -> Iterator[Answer]:
    rows = stream(name)
    table = pd.DataFrame([x for x, _ in rows]).astype(dict.fromkeys(categories(name), "category"))
    table.columns = pd.RangeIndex(table.shape[1])  # LightGBM refuses some characters in names.

    def fit(start: int, stop: int) -> list[dict[Any, float]]:
        leaf = min(max(start // 20, 2), 20)
        model = lightgbm.LGBMClassifier(reg_lambda=1, min_child_samples=leaf, n_jobs=1, verbose=-1)
        model.fit(table[:start], [y for _, y in rows[:start]])
        chances = pd.DataFrame(model.predict_proba(table[start:stop])).to_numpy().tolist()
        return [dict(zip(model.classes_.tolist(), row, strict=True)) for row in chances]

    return refitted(rows, fit)


def random_forest(name: str) -> Iterator[Answer]:
    model = forest.ARFClassifier(nominal_attributes=categories(name) or None, seed=0)
    return predictions(model, stream(name), "prompt")


def linear_svm(name: str) -> Iterator[Answer]:
    """It gives no probabilities, so only its accuracy is of use."""
    texts, labels = zip(*[(x["text"], y) for x, y in stream(name)], strict=True)

    def fit(start: int, stop: int) -> list[dict[Any, float]]:
        words = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2))
        letters = TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(2, 4))
        model = make_pipeline(make_union(words, letters), LinearSVC(C=0.3, random_state=0))
        model.fit(texts[:start], labels[:start])
        return [{label: 1.0} for label in model.predict(texts[start:stop]).tolist()]

    return refitted(stream(name), fit)


PEERS = {"LightGBM": boosted_trees, "forest": random_forest, "SVM": linear_svm}


def peer_score(peer: str, name: str) -> Score:
    """Kept by the libraries' versions and the records. Delete the cache after changing a peer."""
    versions = [version(library) for library in ("lightgbm", "river", "scikit-learn")]
    key = hashlib.sha256(json.dumps([versions, stream(name)]).encode()).hexdigest()
    kept = CACHE / f"{peer}-{name}-{key[:16]}.json"
    if not kept.exists():
        result = scored(PEERS[peer](name))
        CACHE.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(result))
    return Score(*json.loads(kept.read_text()))
