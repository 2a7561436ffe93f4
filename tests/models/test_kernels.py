"""The short cuts in scoring and in batches give what the plain formulas give."""

import numpy as np
import pytest
import scipy.sparse
from scipy.stats import norm

from streamnb import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB
from tests.models.support import frozen, taught


@pytest.mark.parametrize("decades", [0, 12, 90])
@pytest.mark.parametrize("fields", [1, 7, 403])
def test_a_product_of_peaks_neither_overflows_nor_underflows(fields, decades):
    rng = np.random.default_rng(fields)
    X = rng.normal(size=(12, fields)) * 10 ** np.sort(rng.uniform(-decades, decades, fields))
    model = taught(GaussianNB(), [(dict(enumerate(x)), "a") for x in X.tolist()])
    densities = norm.logpdf(X[0], X.mean(axis=0), X.std(axis=0))
    for kept in (np.arange(fields), np.flatnonzero(rng.random(fields) < 0.7)):
        x = {f: X[0, f] for f in rng.permutation(kept).tolist()}
        assert model.joint_log_likelihood(x)["a"] == pytest.approx(densities[kept].sum(), rel=1e-9)


def test_curves_follow_whole_and_partial_records_in_any_mix():
    rng, model = np.random.default_rng(0), GaussianNB()
    for i in range(300):
        fields = range(3 + i // 60)
        x = {f: float(rng.integers(1 + f % 3)) for f in fields if i % 3 or rng.random() < 0.6}
        assert model.joint_log_likelihood(x) == model.clone(None, True).joint_log_likelihood(x)
        model.learn_one(x, int(rng.integers(2 + i // 100)))


@pytest.mark.parametrize("kind", [MultinomialNB, ComplementNB, BernoulliNB])
@pytest.mark.parametrize("width", [12, 1200])
def test_sparse_batches_leave_the_state_of_their_dense_rows(kind, width):
    rng = np.random.default_rng(width)
    X = np.zeros((90, width))
    X[:, rng.choice(width, 12, replace=False)] = rng.poisson(0.7, (90, 12))
    X[5, 3] = np.nan
    y, w = np.arange(90) % 6, rng.integers(0, 3, 90)
    sparse, dense = kind(), kind()
    for part, columns in [(slice(45), slice(width // 2)), (slice(45, 90), slice(width))]:
        sparse.learn_many(scipy.sparse.csr_array(X[part, columns]), y[part], w[part])
        dense.learn_many(X[part, columns], y[part], w[part])
    assert frozen(sparse) == frozen(dense)
    expected = [
        list(dict(sorted(dense.predict_proba_one(dict(enumerate(x))).items())).values())
        for x in X.tolist()
    ]
    assert sparse.predict_proba_many(scipy.sparse.csr_array(X)) == pytest.approx(np.array(expected))


def test_small_codes_are_told_from_other_numbers():
    X = np.random.default_rng(0).choice([-1, 0, 0.5, 1, 31, 32, np.nan, 1e300], (200, 3))
    model, rows = CategoricalNB(), [(dict(enumerate(x)), i % 3) for i, x in enumerate(X.tolist())]
    model.learn_many(X, [y for _, y in rows])
    assert frozen(model) == frozen(taught(CategoricalNB(), rows))
