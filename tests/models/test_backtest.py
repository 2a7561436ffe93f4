"""`predict_learn_many` is the loop of `predict_proba_one` and `learn_one`."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from streamnb import GaussianNB
from tests.models.support import frozen, refused, taught
from tests.models.test_invariants import assert_alike, every_kind, every_variant, stream


def looped(model, rows):
    answers = []
    for x, y, w in rows:
        answers.append(model.predict_proba_one(x))
        model.learn_one(x, y, w)
    return np.array([[answer.get(c, 0) for c in model.classes_] for answer in answers])


@every_variant
def test_records_give_the_loops_answers_bit_for_bit(make):
    rows, model, other = stream(1, 60), make(), make()
    answers = model.predict_learn_many(*zip(*rows, strict=True))
    assert answers.tolist() == looped(other, rows).tolist()
    assert frozen(model) == frozen(other)


@every_variant
@pytest.mark.parametrize("form", [np.array, pd.DataFrame, scipy.sparse.csr_array])
def test_tables_give_the_loops_answers(make, form):
    known = [({0: 1.0, 1: 2.0}, 9, 1), ({0: 2.0, 1: 1.0}, 1, 1)]
    model, other = taught(make(), known), taught(make(), known)
    rows = stream(2, 60, dense=True)
    rows = [
        ({f: float(v) for f, v in x.items()}, y, w * (i > 1)) for i, (x, y, w) in enumerate(rows)
    ]
    X, y, w = zip(*rows, strict=True)
    answers = model.predict_learn_many(form(np.array([list(x.values()) for x in X])), y, w)
    assert np.asarray(answers) == pytest.approx(looped(other, rows), rel=1e-9, abs=1e-300)
    assert_alike(model, other, 2)


def test_a_frame_keeps_its_index_and_has_a_column_for_each_class():
    X = pd.DataFrame({"v": [1.0, 2.0, 3.0]}, index=[7, 5, 6])
    answers = GaussianNB().predict_learn_many(X, ["b", "a", "c"])
    assert answers.index.tolist() == [7, 5, 6]
    assert answers.loc[5].to_dict() == {"a": 0, "b": 1, "c": 0}


@every_kind
def test_a_refused_row_leaves_nothing_learned(make):
    model = taught(make(), stream(3))
    with refused(model, "row 1", "label"):
        model.predict_learn_many([{0: 1}, {0: 2}], [0, None])


@every_kind
def test_an_empty_batch(make):
    assert make().predict_learn_many([], []).shape == (0, 0)
