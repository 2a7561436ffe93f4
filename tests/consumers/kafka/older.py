"""A worker of the learning rule before this one, made of today's code.

Under its rule every entry weighs double, so no new worker can fold the journal as it did.
"""

from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from streamnb.consumers.kafka import worker
from streamnb.consumers.kafka.state import fold
from streamnb.engine import RULE, decode_entry, engine


@contextmanager
def as_older():
    with pytest.MonkeyPatch.context() as patch:
        for module in (engine, fold, worker):
            patch.setattr(module, "RULE", RULE - 1)
        patch.setattr(fold, "decode_entry", lambda data: replace(decode_entry(data), weight=2.0))
        yield


def older_worker(rig):
    old = rig.start()
    step = old.step

    def step_without_learning_ahead():
        old.status.is_sole = False
        step()

    old.step, old.finish = as_older()(step_without_learning_ahead), as_older()(old.finish)
    return old
