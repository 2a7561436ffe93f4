import numpy as np
import pytest
from sklearn import naive_bayes
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from streamnb import BadInput, GaussianNB, MultinomialNB
from streamnb.models import MODELS
from streamnb.sklearn import Classifier, expected_failed_checks

X, y = load_iris(return_X_y=True)


def test_cross_validation_gives_scikit_learns_scores():
    ours, theirs = (
        cross_val_score(make_pipeline(StandardScaler(), model), X, y, scoring="neg_log_loss")
        for model in (Classifier(GaussianNB()), naive_bayes.GaussianNB(var_smoothing=0))
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)


def test_a_text_pipeline():
    texts, labels = ["win cash now", "lunch now", "cash cash"], ["spam", "ham", "spam"]
    ours, theirs = (
        make_pipeline(CountVectorizer(), model).fit(texts, labels).predict_proba(["cash lunch"])
        for model in (Classifier(MultinomialNB()), naive_bayes.MultinomialNB())
    )
    np.testing.assert_allclose(ours, theirs)


def test_a_search_over_every_model():
    search = GridSearchCV(Classifier(), {"model": [kind() for kind in MODELS.values()]}).fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.3
    assert search.best_score_ > 0.9


def test_a_search_over_a_models_settings():
    search = GridSearchCV(Classifier(MultinomialNB()), {"model__alpha": [1e6, 1.0]}).fit(X, y)
    assert search.best_estimator_.model_.alpha == 1.0


def test_records_frames_and_token_lists():
    frame = load_iris(as_frame=True).data
    records = frame.to_dict("records")
    assert Classifier().fit(records, y).score(frame, y) > 0.9
    assert Classifier().fit(frame, y).score(records, y) > 0.9
    tokens = Classifier(MultinomialNB()).fit([["a", "b"], ["c"]], [0, 1])
    assert np.exp(tokens.predict_log_proba([["c"]])).argmax() == 1


def test_partial_fit_equals_fit_and_keeps_a_column_for_each_declared_class():
    parts = Classifier(GaussianNB()).partial_fit(X[50:], y[50:], classes=[0, 1, 2])
    assert parts.predict_proba(X)[:, 0].sum() == 0
    parts.partial_fit(X[:50], y[:50])
    whole = Classifier(GaussianNB()).fit(X[:9], y[:9]).fit(X, y)
    np.testing.assert_allclose(parts.predict_proba(X), whole.predict_proba(X))


def test_frames_and_arrays_can_be_mixed():
    frame = load_iris(as_frame=True).data
    for learned, asked in [(frame, X), (X, frame)]:
        with pytest.warns(UserWarning, match="feature names"):
            assert Classifier().fit(learned, y).score(asked, y) > 0.9


def test_mistakes_are_named():
    with pytest.raises(NotFittedError):
        Classifier().predict(X)
    with pytest.raises(ValueError, match="expecting 4 features"):
        Classifier().fit(X, y).predict(X[:, :2])
    with pytest.raises(ValueError, match="not in classes"):
        Classifier().partial_fit(X, y, classes=[0, 1])


def test_log_probabilities_of_long_documents_stay_finite():
    counts = np.array([[1000, 0], [0, 1000], [3, 2]])
    ours, theirs = (
        model.fit(counts[:2], [0, 1]).predict_log_proba(counts)
        for model in (Classifier(MultinomialNB()), naive_bayes.MultinomialNB())
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_wrappers_let_missing_values_through():
    gappy = np.where(np.arange(X.size).reshape(X.shape) % 7 == 0, np.nan, X)
    model = Classifier(GaussianNB())
    assert BaggingClassifier(model, random_state=0).fit(gappy, y).score(gappy, y) > 0.9
    selector = SequentialFeatureSelector(model, n_features_to_select=2).fit(gappy, y)
    assert selector.get_support()[3]


@pytest.mark.parametrize("half_life", [None, 1000])
@pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
def test_scikit_learns_own_checks(make, half_life):
    classifier = Classifier(make(half_life=half_life))
    expected = expected_failed_checks(classifier)
    results = check_estimator(classifier, expected_failed_checks=expected, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 55
    if half_life is None:
        assert {r["check_name"] for r in results if r["status"] == "xfail"} == set(expected)


def test_a_models_settings_are_parameters():
    classifier = Classifier(model := MultinomialNB(alpha=2))
    params = make_pipeline(classifier).get_params()
    assert params["classifier__model__alpha"] == 2
    assert classifier.set_params(**classifier.get_params()).model is model
    assert Classifier().set_params(model__half_life=9).get_params()["model__half_life"] == 9
    for wrong, named in [({"model__alpha": 1}, "model__priors"), ({"model__half_life": -1}, "-1")]:
        with pytest.raises(BadInput, match=named):
            classifier.set_params(model=GaussianNB(), **wrong)
        assert classifier.model is model


def test_a_refusal_still_names_the_row():
    with pytest.raises(BadInput, match=r"row 1 .*-2.*Negative values in data"):
        Classifier(MultinomialNB()).fit(np.array([[1], [-2]]), [0, 1])


def test_labels_in_another_order_are_refused():
    frame, labels = load_iris(return_X_y=True, as_frame=True)
    with pytest.raises(BadInput, match="another order"):
        Classifier().fit(frame.sample(frac=1, random_state=0), labels)
