"""Small models whose results can be worked out by hand, and ways to compare models."""

import contextlib
import pickle

import pytest

from streamnb import BadInput, CategoricalNB, GaussianNB, MultinomialNB

SPLIT = 0.98201379  # 1 / (1 + e^-4): P(b) for `two_normals` at v = 4.


def taught(model, rows):
    for row in rows:
        model.learn_one(*row)
    return model


def normals(**classes):
    return taught(GaussianNB(), [({"v": v}, y) for y, values in classes.items() for v in values])


def two_normals():
    return normals(a=[0, 2], b=[4, 6])


def red_and_blue(kind=MultinomialNB, **settings):
    return taught(kind(**settings), [({"red": 9}, "a"), ({"blue": 1}, "b")])


def three_to_one(**settings):
    return taught(CategoricalNB(**settings), [({"k": "x"}, "a")] * 3 + [({"k": "y"}, "b")])


def exactly(value):
    return pytest.approx(value, rel=1e-9, abs=0)


def nearly(value):
    return pytest.approx(value, rel=1e-6, abs=0)


def frozen(model):
    return pickle.dumps(model.to_state())


@contextlib.contextmanager
def refused(model, *words):
    """The block raises an error that holds these words, and leaves the model as it was."""
    before = frozen(model)
    with pytest.raises(BadInput) as caught:
        yield
    for word in words:
        assert word in str(caught.value)
    assert frozen(model) == before
