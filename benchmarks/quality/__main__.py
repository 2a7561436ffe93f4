"""Accuracy, log loss and calibration of NaiveBayes, beside river's Naive Bayes and its forest."""

from __future__ import annotations

import sys
from statistics import fmean, geometric_mean

from streamnb import NaiveBayes

from ..streams import FOLDER, Rows, read_stream, stream_names
from ..tables import heading, row
from . import stresses
from .peers import is_text, peer_score
from .scoring import ORDERS, Score, score

RECORDS = 20_000


def shown(result: Score | None) -> str:
    if result is None:
        return ""
    return f"{result.accuracy:.3f} / {result.log_loss:.3f} / {result.calibration_error:.3f}"


def one_order(streams: dict[str, Rows], order: str) -> None:
    title = f"{ORDERS[order]}: accuracy / log loss / calibration error"
    heading(title, "Stream", "NaiveBayes", "river Naive Bayes", "river forest")
    ours, textbook, forest = {}, {}, {}
    for name, rows in streams.items():
        ours[name] = score(NaiveBayes(), rows, order)
        textbook[name] = peer_score("textbook", rows, order)
        if not is_text(rows):
            forest[name] = peer_score("forest", rows, order)
        row(name, shown(ours[name]), shown(textbook[name]), shown(forest.get(name)))
    if forest:
        means = [fmean(side[name].accuracy for name in forest) for side in (ours, textbook, forest)]
        row("Mean accuracy, without text", *[f"{mean:.3f}" for mean in means])
    if order == "prompt":
        summarise(ours, textbook, forest)


def summarise(ours: dict[str, Score], textbook: dict[str, Score], forest: dict[str, Score]) -> None:
    error = geometric_mean((1 - ours[n].accuracy) / (1 - textbook[n].accuracy) for n in ours)
    loss = geometric_mean(ours[n].log_loss / textbook[n].log_loss for n in ours)
    wins = sum(ours[n].accuracy >= forest[n].accuracy for n in forest)
    heading("Over all streams", "Measure", "NaiveBayes", "river Naive Bayes")
    row("Error, geometric mean of ratios", f"{error:.3f}", 1)
    row("Log loss, geometric mean of ratios", f"{loss:.3f}", 1)
    sides = [side.values() for side in (ours, textbook)]
    sure = [fmean(s.sure_and_right / s.sure for s in side if s.sure) for side in sides]
    row("Right when claiming 0.99, mean", *[f"{share:.1%}" for share in sure])
    gaps = [fmean(s.calibration_error for s in side) for side in sides]
    row("Calibration error, mean", *[f"{gap:.3f}" for gap in gaps])
    row("Streams at or above the forest's accuracy", f"{wins} of {len(forest)}", "")


def main() -> None:
    names = stream_names()
    if not names:
        sys.exit(f"no *.jsonl.gz stream is in {FOLDER}: set STREAMNB_DATA to a folder of them")
    streams = {name: read_stream(name, RECORDS) for name in names}
    stresses.junk_fields(streams)
    stresses.rare_classes(names)
    stresses.drift(names)
    stresses.approximations(streams)
    for order in ORDERS:
        one_order(streams, order)


if __name__ == "__main__":
    main()
