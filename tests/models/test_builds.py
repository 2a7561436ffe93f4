"""The same source gives the same bits, compiled and interpreted."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from streamnb import COMPILED

ROOT = Path(__file__).parents[2]
# Enough for trees to grow, an entity to be found, and labels to wait for their turn.
STREAM = """
import tests.conftest, streamnb
from tests.engine.test_upgrade import records

engine = streamnb.Engine(streamnb.NaiveBayes(), time="at", label_wait=18_000, default_label="fine")
for record in records(0, 1200):
    note = {"note": f"order {record['id'] % 7} <b>paid</b>"} if "card" in record else {}
    engine.process(record | note)
print(streamnb.COMPILED, engine.model.describe()["entities"], engine.digest())
"""


@pytest.mark.skipif(not COMPILED, reason="there is no compiled build to compare with")
def test_the_default_model_learns_alike_in_both():
    def said(**environment):
        command = [sys.executable, "-c", STREAM]
        return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment).split()

    compiled, interpreted = said(), said(STREAMNB_TEST_INTERPRETED="1")
    assert compiled[:2] == [b"True", b"['card']"]
    assert interpreted == [b"False", *compiled[1:]]
