"""river's classifiers, set up for raw records. Their scores are slow to get, so they are kept."""

from __future__ import annotations

import hashlib
import json
import math
import pickle
from pathlib import Path
from typing import Any

import river
from river import feature_extraction, forest, naive_bayes

from ..streams import Rows
from .scoring import Score, score

CACHE = Path(__file__).parents[2] / ".cache" / "peer-scores"


class MixedNB:
    """GaussianNB on the numbers and CategoricalNB on the strings, with the prior counted once."""

    def __init__(self) -> None:
        self.numbers, self.strings = naive_bayes.GaussianNB(), naive_bayes.CategoricalNB()

    def learn_one(self, x: dict[str, Any], y: Any) -> None:
        self.numbers.learn_one(part(x, strings=False), y)
        self.strings.learn_one(part(x, strings=True), y)

    def predict_proba_one(self, x: dict[str, Any]) -> dict[Any, float]:
        numbers = self.numbers.joint_log_likelihood(part(x, strings=False))
        strings = self.strings.joint_log_likelihood(part(x, strings=True))
        joint = {c: numbers[c] + strings[c] - math.log(self.strings.p_class(c)) for c in numbers}
        odds = {c: math.exp(value - max(joint.values())) for c, value in joint.items()}
        return {c: value / sum(odds.values()) for c, value in odds.items()}


def part(x: dict[str, Any], strings: bool) -> dict[str, Any]:
    return {name: value for name, value in x.items() if isinstance(value, str) == strings}


def is_text(rows: Rows) -> bool:
    return "text" in rows[0][0]


def build(peer: str, rows: Rows) -> Any:
    if peer == "forest":
        nominal = sorted({name for x, _ in rows for name in part(x, strings=True)})
        return forest.ARFClassifier(nominal_attributes=nominal or None, seed=0)
    if is_text(rows):
        return feature_extraction.BagOfWords(on="text") | naive_bayes.MultinomialNB()
    return MixedNB()


def peer_score(peer: str, rows: Rows, order: str) -> Score:
    sources = [Path(__file__).with_name(name).read_bytes() for name in ("peers.py", "scoring.py")]
    inputs = pickle.dumps((river.__version__, sources, peer, order, json.dumps(rows)))
    kept = CACHE / hashlib.sha256(inputs).hexdigest()
    if not kept.exists():
        result = score(build(peer, rows), rows, order)
        CACHE.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(result))
    return Score(*json.loads(kept.read_text()))
