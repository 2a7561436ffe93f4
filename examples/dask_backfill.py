"""A large backfill: each Dask worker learns one part, and the parts are merged."""

import dask.bag
import numpy as np

from streamnb import GaussianNB


def read_part(number, size=250_000):
    """Stands for one file of a log."""
    rng = np.random.default_rng(number)
    labels = rng.integers(3, size=size)
    return rng.normal(labels[:, None], 2.0, (size, 10)), labels


def learn_part(number):
    model = GaussianNB()
    model.learn_many(*read_part(number))
    return model


if __name__ == "__main__":
    parts = dask.bag.from_sequence(range(8), npartitions=8).map(learn_part)
    model = parts.fold(lambda left, right: left.merge(right)).compute()
    X, y = read_part(99, 10_000)
    print(f"{model.class_counts.total():,.0f} records")
    print(f"accuracy {(model.predict_many(X) == y).mean():.2f}")
