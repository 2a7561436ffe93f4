"""Each smoothing against its formula, worked out here in exact fractions."""

import math
import random
from fractions import Fraction

import pytest
import sklearn.base

import streamnb
from streamnb import BadInput, BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB
from streamnb.sklearn import Classifier
from tests.models.support import exactly, red_and_blue, refused, taught

CASES = [
    ("laplace", Fraction(1)),
    ("laplace", Fraction(1, 4)),
    ("jelinek-mercer", Fraction(3, 8)),
    ("dirichlet", Fraction(5)),
    ("absolute", Fraction(3, 4)),
]
TOKENS, LABELS = "pqrstu", "abc"
rng = random.Random(0)
ROWS = [
    ({t: rng.randint(1, 3) for t in rng.sample(TOKENS, 2)}, LABELS[i % 3], rng.choice([0.5, 1, 2]))
    for i in range(14)
]
QUERY = {"p": 2, "s": 1, "u": 1}


def smoothed(method, alpha, parts, background):
    """A distribution, from the counts of one or more classes."""
    counts = {t: sum(part[t] for part in parts) for t in background}
    total = sum(counts.values())
    if method == "laplace":
        return {t: (n + alpha) / (total + alpha * len(counts)) for t, n in counts.items()}
    if method == "jelinek-mercer":
        return {t: (1 - alpha) * n / total + alpha * background[t] for t, n in counts.items()}
    if method == "dirichlet":
        return {t: (n + alpha * background[t]) / (total + alpha) for t, n in counts.items()}
    kept = {t: sum(max(part[t] - alpha, 0) for part in parts) for t in counts}
    return {t: (kept[t] + (total - sum(kept.values())) * background[t]) / total for t in counts}


def tabulated(outcomes, amount):
    table = {
        c: {t: sum(Fraction(w) * amount(x, t) for x, y, w in ROWS if y == c) for t in outcomes}
        for c in LABELS
    }
    pooled = {t: sum(table[c][t] for c in LABELS) for t in outcomes}
    return table, {t: n / sum(pooled.values()) for t, n in pooled.items()}


def weight_of(c):
    return sum(Fraction(w) for _, y, w in ROWS if y == c)


def normalised(scores):
    return exactly({c: float(score / sum(scores.values())) for c, score in scores.items()})


def predicted(kind, method, alpha):
    return taught(kind(float(alpha), smoothing=method), ROWS).predict_proba_one(QUERY)


@pytest.mark.parametrize(("method", "alpha"), CASES)
def test_multinomial(method, alpha):
    table, background = tabulated(TOKENS, lambda x, t: x.get(t, 0))
    scores = {}
    for c in LABELS:
        chance = smoothed(method, alpha, [table[c]], background)
        assert sum(chance.values()) == 1
        scores[c] = weight_of(c) * math.prod(chance[t] ** n for t, n in QUERY.items())
    assert predicted(MultinomialNB, method, alpha) == normalised(scores)


@pytest.mark.parametrize(("method", "alpha"), CASES)
def test_complement(method, alpha):
    table, background = tabulated(TOKENS, lambda x, t: x.get(t, 0))
    scores = {}
    for c in LABELS:
        chance = smoothed(method, alpha, [table[k] for k in LABELS if k != c], background)
        scores[c] = 1 / math.prod(chance[t] ** n for t, n in QUERY.items())
    assert predicted(ComplementNB, method, alpha) == normalised(scores)


@pytest.mark.parametrize(("method", "alpha"), CASES)
def test_bernoulli(method, alpha):
    table, _ = tabulated(TOKENS, lambda x, t: t in x)
    rate = Fraction(2, len(TOKENS))
    scores = {}
    for c in LABELS:
        scores[c] = weight_of(c)
        for t in TOKENS:
            counts = {True: table[c][t], False: weight_of(c) - table[c][t]}
            chance = smoothed(method, alpha, [counts], {True: rate, False: 1 - rate})
            scores[c] *= chance[t in QUERY]
    assert predicted(BernoulliNB, method, alpha) == normalised(scores)


@pytest.mark.parametrize(("method", "alpha"), CASES)
def test_categorical(method, alpha):
    scores = {c: weight_of(c) for c in LABELS}
    for field, value in QUERY.items():
        values = {x[field] for x, _, _ in ROWS if field in x}
        table, background = tabulated(values, lambda x, v, field=field: x.get(field) == v)
        for c in LABELS if value in values else "":
            lacks_field = not any(table[c].values()) and method != "laplace"
            chance = background if lacks_field else smoothed(method, alpha, [table[c]], background)
            scores[c] *= chance[value]
    assert predicted(CategoricalNB, method, alpha) == normalised(scores)


def test_an_unknown_smoothing_lists_the_known_ones():
    with pytest.raises(BadInput, match=r"'kneser'.*jelinek-mercer"):
        MultinomialNB(smoothing="kneser")


def test_priors():
    rows = [({}, "a")] * 3 + [({}, "b")]
    for priors, expected in [("learned", 0.75), ("uniform", 0.5), ({"a": 0.1, "b": 0.9}, 0.1)]:
        model = taught(GaussianNB(priors=priors), rows)
        assert model.predict_proba_one({})["a"] == exactly(expected)
        assert model.p_class("a") == exactly(expected)


def test_given_priors_must_cover_the_labels_and_add_up():
    model = red_and_blue(priors={"a": 0.5, "b": 0.5})
    with refused(model, "'c'", "prior"):
        model.learn_one({"red": 1}, "c")
    with pytest.raises(BadInput, match=r"add up to 0\.9"):
        MultinomialNB(priors={"a": 0.5, "b": 0.4})


@pytest.mark.parametrize("kind", ["MultinomialNB", "BernoulliNB", "CategoricalNB", "ComplementNB"])
def test_a_clone_with_another_method_keeps_only_an_alpha_that_was_given(kind):
    build = getattr(streamnb, kind)
    assert build().clone().clone({"smoothing": "jelinek-mercer"}).alpha == 0.1
    assert build(smoothing="dirichlet").clone({"smoothing": "absolute"}).alpha == 0.75
    assert build(1.0).clone({"smoothing": "dirichlet"}).alpha == 1.0
    assert build().clone({"alpha": 1.0}).clone({"smoothing": "dirichlet"}).alpha == 1.0
    searched = sklearn.base.clone(Classifier(build())).set_params(model__smoothing="dirichlet")
    assert searched.model.alpha == 10.0
