"""evidence(c) = log (c's weight): small classes have noisy views, so the prior is corrected too"""

from __future__ import annotations

import cython

from ..evidence import NO_FIELD, Evidence
from ..record import Record
from ..tuning import UNPROVEN_WEIGHT
from .view import View

if not cython.compiled:
    from math import log


class ClassSizeView(View):
    name = "class size"
    channels = {name: UNPROVEN_WEIGHT}

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        if evidence.count > 0:
            classes = self.classes
            term = evidence.open(NO_FIELD, self.channel, 1.0)
            for c in range(classes.count):
                size = classes.log_prior[c] if classes.learned else log(classes.weights.get(c))
                evidence.table[c, term] = size
