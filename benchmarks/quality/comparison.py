"""Accuracy and log loss beside the peers, and in each order of arrival."""

from __future__ import annotations

from statistics import fmean, geometric_mean

from streamnb import NaiveBayes

from ..tables import heading, row
from .corpus import FURTHER, group_of, public, stream
from .peers import peer_score
from .scoring import ORDERS, Score, score

HALF_LIFE = 1000


def shown(result: Score) -> str:
    return f"{result.accuracy:.4f} / {result.log_loss:.3f}"


def summarise(title: str, ratios: dict[str, list[float]], *measures: str) -> None:
    heading(f"{title}, geometric mean", "Streams", *measures)
    groups = {group: [n for n in ratios if group_of(n) == group] for group in map(group_of, ratios)}
    groups["all public"] = [name for name in ratios if name not in FURTHER]
    for group, names in groups.items():
        means = map(geometric_mean, zip(*[ratios[name] for name in names], strict=True))
        row(f"{len(names)} {group}", *[f"{mean:.3f}" for mean in means])


def beside_trees() -> None:
    columns = "Group", "NaiveBayes", "trees=0", "LightGBM", "Forest", "Calibration error"
    heading("Without text: accuracy / log loss", "Stream", *columns)
    ratios = {}
    for name in [*public(text=False), *FURTHER]:
        ours, naive = (score(model, stream(name)) for model in (NaiveBayes(), NaiveBayes(trees=0)))
        peers = [peer_score(peer, name) for peer in ("LightGBM", "forest")]
        row(
            name,
            group_of(name),
            *map(shown, [ours, naive, *peers]),
            f"{ours.calibration_error:.3f}",
        )
        ratios[name] = [
            (1 - ours.accuracy) / min(1 - peer.accuracy for peer in peers),
            ours.log_loss / min(peer.log_loss for peer in peers),
        ]
    summarise("Over the better tree peer", ratios, "Error", "Log loss")


def beside_the_svm() -> None:
    heading("Text: accuracy / log loss", "Stream", "Group", "NaiveBayes", "SVM")
    ratios = {}
    for name in public(text=True):
        ours, svm = score(NaiveBayes(), stream(name)), peer_score("SVM", name)
        row(name, group_of(name), shown(ours), f"{svm.accuracy:.4f}")
        ratios[name] = [(1 - ours.accuracy) / (1 - svm.accuracy)]
    summarise("Over the SVM", ratios, "Error")


def in_each_order(seeds: range) -> None:
    """Only the sorted orders draw on a seed."""
    heading("Mean accuracy, without text", "Order of arrival", "Default", f"half_life={HALF_LIFE}")
    for order, title in ORDERS.items():
        runs = [
            (stream(name), order, seed)
            for name in public(text=False)
            for seed in (seeds if order in ("sorted", "blocks") else [0])
        ]
        means = [
            fmean(score(NaiveBayes(half_life=half_life), *run).accuracy for run in runs)
            for half_life in (None, HALF_LIFE)
        ]
        row(title, *[f"{mean:.4f}" for mean in means])
