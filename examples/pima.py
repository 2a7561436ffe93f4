"""Diabetes among the Pima: 514 rows to learn and 254 to test, over random splits.

Give the data (Smith et al., 1988) as JSON Lines, gzipped or not, with the class under `label`.
"""

import sys

import numpy as np
import pandas as pd

from streamnb import GaussianNB

if len(sys.argv) != 2:
    sys.exit("usage: python examples/pima.py FILE")
people = pd.read_json(sys.argv[1], lines=True)


def accuracy(seed):
    X = people.sample(frac=1, random_state=seed)
    y = X.pop("label")
    model = GaussianNB()
    model.learn_many(X[:514], y[:514])
    return (model.predict_many(X[514:]) == y[514:]).mean()


print(f"accuracy {np.mean([accuracy(seed) for seed in range(50)]):.3f}")
