"""river and Vowpal Wabbit, set up to predict and learn the same raw records as `NaiveBayes`."""

from __future__ import annotations

from typing import Any

from river import feature_extraction, forest, naive_bayes

from ..streams import Rows

RESERVED = str.maketrans(":|\n", "   ")  # These have a meaning in a line of Vowpal Wabbit's.


class Wabbit:
    """Logistic regression. A record is written in its text format once, for both calls."""

    def __init__(self, rows: Rows) -> None:
        from vowpalwabbit import Workspace

        labels = list(dict.fromkeys(y for _, y in rows))
        if len(labels) == 2:
            codes, options = [-1, 1], "--link logistic"
        else:
            codes, options = list(range(1, len(labels) + 1)), f"--oaa {len(labels)} --probabilities"
        self.codes = dict(zip(labels, codes, strict=True))
        names = dict.fromkeys(name for x, _ in rows for name in x)
        self.names = {name: f"f{f}" for f, name in enumerate(names)}
        self.workspace = Workspace(f"--quiet --loss_function logistic {options}")
        self.record, self.line = None, ""

    def written(self, x: Any) -> str:
        if x is not self.record:
            features = [
                f"{self.names[name]}={value.translate(RESERVED)}"
                if isinstance(value, str)
                else f"{self.names[name]}:{value:g}"
                for name, value in x.items()
                if value is not None
            ]
            self.record, self.line = x, "| " + " ".join(features)
        return self.line

    def predict_proba_one(self, x: Any) -> Any:
        return self.workspace.predict(self.written(x))

    def learn_one(self, x: Any, y: Any) -> None:
        self.workspace.learn(f"{self.codes[y]} {self.written(x)}")


def random_forest(rows: Rows) -> Any:
    nominal = sorted({name for x, _ in rows for name, value in x.items() if isinstance(value, str)})
    return forest.ARFClassifier(nominal_attributes=nominal or None, seed=0)


def text_pipeline() -> Any:
    return feature_extraction.BagOfWords(on="text") | naive_bayes.MultinomialNB()
