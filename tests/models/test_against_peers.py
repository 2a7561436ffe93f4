"""The same numbers as scikit-learn on real data, and a place in river's pipelines."""

import numpy as np
import pytest
from river import datasets, ensemble, evaluate, feature_extraction, metrics, preprocessing
from river import naive_bayes as river_nb
from sklearn import naive_bayes as sklearn_nb
from sklearn.datasets import load_digits, load_wine
from sklearn.feature_extraction.text import CountVectorizer

import streamnb
from streamnb.text import tokenize
from tests.data import labelled
from tests.models.support import taught

TOKEN_MODELS = ["MultinomialNB", "BernoulliNB", "ComplementNB"]


def assert_same(name, X, y, records, **settings):
    expected = getattr(sklearn_nb, name)(**settings).fit(X, y).predict_proba(X)
    single = taught(getattr(streamnb, name)(), zip(records, y, strict=True))
    batch = getattr(streamnb, name)()
    batch.learn_many(X, y)
    lines = [single.predict_proba_one(x) for x in records]
    np.testing.assert_allclose(
        [[p[c] for c in single.classes_] for p in lines], expected, atol=1e-6
    )
    np.testing.assert_allclose(batch.predict_proba_many(X), expected, atol=1e-6)


def as_records(X):
    return [dict(enumerate(row)) for row in X.tolist()]


def test_gaussian_on_wine():
    X, y = load_wine(return_X_y=True)
    assert_same("GaussianNB", X, y, as_records(X), var_smoothing=0)


@pytest.mark.parametrize("stream", ["weather", "pima"])
def test_gaussian_on_streams(stream):
    records, y = zip(*labelled(stream, 2000), strict=True)
    X = np.array([list(x.values()) for x in records])
    assert_same("GaussianNB", X, y, records, var_smoothing=0)


@pytest.mark.parametrize("name", TOKEN_MODELS)
def test_token_models_on_digits(name):
    X, y = load_digits(return_X_y=True)
    assert_same(name, X[:200], y[:200], as_records(X[:200]))


@pytest.mark.parametrize("name", TOKEN_MODELS)
def test_token_models_on_raw_text(name):
    texts, y = zip(*labelled("sms_spam", 600), strict=True)
    X = CountVectorizer(analyzer=tokenize).fit_transform([x["text"] for x in texts])
    assert_same(name, X, y, texts)


def test_categorical_on_phishing():
    records, y = zip(*datasets.Phishing(), strict=True)
    X = ordinal_codes([list(x.values()) for x in records])
    assert_same("CategoricalNB", X, y, records)


def ordinal_codes(rows):
    return np.array([np.unique(column, return_inverse=True)[1] for column in np.array(rows).T]).T


def test_a_river_pipeline_gives_rivers_numbers_on_known_words():
    texts = [("cheap pills now", "spam"), ("lunch at noon", "ham"), ("now for lunch", "ham")]
    for name in TOKEN_MODELS:
        ours, theirs = (
            taught(feature_extraction.BagOfWords(ngram_range=(1, 2)) | getattr(home, name)(), texts)
            for home in (streamnb, river_nb)
        )
        expected = pytest.approx(theirs.predict_proba_one("pills now"), abs=1e-6)
        assert ours.predict_proba_one("pills now") == expected


@pytest.mark.parametrize("kind", streamnb.models.MODELS.values())
def test_rivers_ensembles_and_evaluation(kind):
    bagged = preprocessing.OneHotEncoder() | ensemble.BaggingClassifier(kind(), n_models=2, seed=1)
    stream = datasets.Phishing().take(500)
    assert evaluate.progressive_val_score(stream, bagged, metrics.Accuracy()).get() > 0.75
