"""How well NaiveBayes predicts: beside LightGBM, a forest and an SVM, and under each stress.

Name sections to run only those: `python -m benchmarks.quality trees text`.
"""

from __future__ import annotations

import sys
from collections.abc import Callable

from ..streams import FOLDER, Rows, stream_names
from . import changes, chargebacks, comparison, cost, padding, payments, steadiness, stresses
from .corpus import public, stream

SEEDS = range(3)


def streams(names: list[str]) -> dict[str, Rows]:
    return {name: stream(name) for name in names}


SECTIONS: dict[str, Callable[[], None]] = {
    "trees": comparison.beside_trees,
    "text": comparison.beside_the_svm,
    "orders": lambda: comparison.in_each_order(SEEDS),
    "steadiness": lambda: steadiness.report(SEEDS),
    "chargebacks": lambda: chargebacks.report(SEEDS),
    "payments": payments.report,
    "changes": lambda: changes.report(streams(stream_names()), SEEDS),
    "padding": lambda: padding.report(streams(public(text=True)), SEEDS),
    "junk": lambda: stresses.junk_fields(streams(stream_names())),
    "rare": lambda: stresses.rare_classes(stream_names()),
    "merges": lambda: stresses.approximations(streams(stream_names())),
    "cost": lambda: cost.report(streams(stream_names())),
}


def main() -> None:
    if not stream_names():
        sys.exit(f"no *.jsonl.gz stream is in {FOLDER}: set STREAMNB_DATA to a folder of them")
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"there is no section {min(unknown)!r}: choose from {', '.join(SECTIONS)}")
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()


if __name__ == "__main__":
    main()
