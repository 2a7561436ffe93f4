"""Workers of one learning rule must fold a journal alike, whichever release they are."""

import pytest

from streamnb.engine.rule import RULE
from tests.snapshot.test_stored import STORED, each, went_on


@each(STORED)
def test_learning_differs_from_a_release_only_under_a_new_rule(path):
    _, answers, end = went_on(path)
    released = end.get("rule", 1)
    is_alike = all(now == pytest.approx(then, rel=1e-6) for now, then in answers)
    assert released <= RULE
    assert is_alike or released < RULE, "learning has changed: raise RULE in engine/rule.py"
