"""evidence(c) = log (c's share): small classes have noisy views, so the prior is corrected too"""

from __future__ import annotations

from ..evidence import NO_FIELD, Evidence
from ..record import Record
from ..tuning import CLASS_SIZE_WEIGHT
from .view import View


class ClassSizeView(View):
    name = "class size"
    channels = {name: CLASS_SIZE_WEIGHT}

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        if evidence.count > 0:
            term = evidence.open(NO_FIELD, self.channel, 1.0)
            for c in range(evidence.classes):
                evidence.table[c, term] = evidence.log_shares[c]
