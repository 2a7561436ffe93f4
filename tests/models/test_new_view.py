"""The view that docs/architecture.md adds as its example goes in as one file and one line."""

import math
import random
import re
from pathlib import Path

import pytest

from streamnb import NaiveBayes, load
from streamnb.models.auto import views
from streamnb.snapshot import SnapshotError, digest, from_bytes, to_bytes
from tests.models.support import taught

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "fixtures" / "format-1" / "auto.snb"


@pytest.fixture
def add_view():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    module = {"__name__": f"{views.__name__}.length", "__package__": views.__name__}
    exec(code, module)
    before = list(views.VIEWS)
    yield lambda: views.VIEWS.insert(-1, module["LengthView"])
    views.VIEWS[:] = before


def codes(count, seed):
    """Only their length tells the class."""
    rng = random.Random(seed)
    sizes = [rng.choice([8, 24]) for _ in range(count)]
    return [({"code": rng.randbytes(size).hex()}, size) for size in sizes]


def accuracy(model):
    return sum(model.predict_one(x) == y for x, y in codes(200, 9)) / 200


@pytest.mark.parametrize("seed", range(3))
def test_it_is_weighed_explained_merged_and_stored(add_view, seed):
    assert accuracy(taught(NaiveBayes(), codes(300, seed))) < 0.7
    add_view()
    model = taught(NaiveBayes(), codes(300, seed)).merge(taught(NaiveBayes(), codes(300, seed + 5)))
    assert accuracy(model) == 1
    x, y = codes(1, 7)[0]
    why = model.explain_one(x)
    assert why.shares["code"] > 1
    assert 1 / (1 + math.exp(-why.log_odds)) == pytest.approx(model.predict_proba_one(x)[y])
    assert digest(from_bytes(to_bytes(model)).subject) == digest(model)


def test_a_stored_model_opens_with_it_and_predicts_as_before(add_view):
    x = {"body": "free lunch today", "x": 1.5}
    before = load(STORED).predict_proba_one(x)
    add_view()
    assert load(STORED).predict_proba_one(x) == pytest.approx(before)


def test_a_version_that_lacks_it_refuses_its_snapshots_by_name(add_view):
    add_view()
    stored = to_bytes(taught(NaiveBayes(), codes(10, 0)))
    del views.VIEWS[-2]
    with pytest.raises(SnapshotError, match="view 'length'"):
        from_bytes(stored)
