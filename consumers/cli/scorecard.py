"""A replay's summary and progress, for a terminal."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..replay.summary import unread
from ..replay.wording import MEASURES, VERDICTS, change_in_words, goal_in_words, savings_in_words
from .terminal import inert, table

MOST_CLASSES = 20
MOST_IN_MATRIX = 10
MOST_CONFUSIONS = 10
LONGEST_NAME = 40
FIGURES = {
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "average_precision": "avg precision",
}


def scorecard(summary: dict[str, Any]) -> Iterator[str]:
    """Lines of text. click takes the styles out when they go to a pipe."""
    extras = [name for name in ("unlabelled", "skipped", "waiting") if summary[name]]
    counts = [f"{summary[name]:,} {name}" for name in ["labelled", "rejected", *extras]]
    late = {name: count for name, count in summary["counts"].items() if count}
    late.pop("forgotten", None)
    if defaulted := late.pop("defaulted", 0):
        counts.insert(1, f"{defaulted:,} given the default label")
        if late.get("expired") == defaulted:
            del late["expired"]
    yield f"{summary['records']:,} records: {', '.join(counts)}"
    yield from map(inert, unread(summary))
    if summary["left_out"]:
        yield (
            f"{summary['left_out']:,} labelled events are left out of the figures, since their "
            "wait did not both start and end in this run"
        )
    if late:
        yield ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in late.items())
    build = "compiled" if summary["compiled"] else "interpreted"
    speed = f"{summary['records_per_second'] or 0:,.0f} records a second"
    yield f"{speed} ({summary['model']} model, {build})"
    if summary["scored"]:
        for section in (scores, per_class, confusion, answers, thresholds, changes, comparison):
            if lines := section(summary):
                yield ""
                yield click.style(lines[0], bold=True)
                yield from lines[1:]
    yield ""
    yield f"digest {summary['digest']}"


def figure(value: float | None, width: int = 6) -> str:
    return ("-" if value is None else f"{value:.4f}").rjust(width)


def short(name: str, longest: int = LONGEST_NAME) -> str:
    name = inert(name)
    return name if len(name) <= longest else f"{name[: longest - 3]}..."


def scores(summary: dict[str, Any]) -> list[str]:
    baselines, positive = summary["baselines"], summary["positive"]
    of = "mean over the classes" if positive is None else f"of {short(positive)}"
    rivals = (
        f"majority class {figure(baselines['majority'])}, "
        f"repeating the last label {figure(baselines['last_label'])}"
    )
    notes = {"accuracy": rivals, "roc_auc": of, "average_precision": of}
    if summary["lead"] == "average_precision":
        share = summary["classes"][positive]["support"] / summary["scored"]
        notes["average_precision"] += f", where guessing gets {figure(share)}"
    rows = [
        [MEASURES[key], figure(summary[key]), notes.get(key, "")]
        for key in sorted(MEASURES, key=lambda key: key != summary["lead"])
        if key != "top_3_accuracy" or summary[key] is not None
    ]
    return [f"Over {summary['scored']:,} predictions, each made before its label", *table(rows)]


def per_class(summary: dict[str, Any]) -> list[str]:
    classes = list(summary["classes"].items())
    if len(classes) > MOST_CLASSES:
        classes.sort(key=lambda entry: entry[1]["f1"] or 0)
    rows: list[list[Any]] = [["class", "records", *(each.rjust(6) for each in FIGURES.values())]]
    for name, figures in classes[:MOST_CLASSES]:
        values = [figure(figures[key], max(len(heading), 6)) for key, heading in FIGURES.items()]
        rows.append([short(name), figures["support"], *values])
    more = len(classes) - MOST_CLASSES
    return table(rows) + [f"and {more} classes with a better F1 (--json has all)"] * (more > 0)


def confusion(summary: dict[str, Any]) -> list[str]:
    names, counts = summary["confusion"]["classes"], summary["confusion"]["counts"]
    if len(names) <= MOST_IN_MATRIX:
        heading = ["label \\ predicted", *(short(name, 12) for name in names)]
        return table([heading, *([short(n), *row] for n, row in zip(names, counts, strict=True))])
    pairs: list[list[Any]] = [
        [short(label), short(predicted), count]
        for label, row in zip(names, counts, strict=True)
        for predicted, count in zip(names, row, strict=True)
        if count and label != predicted
    ]
    pairs.sort(key=lambda pair: -pair[2])
    return table([["label", "most often mistaken for", "times"], *pairs[:MOST_CONFUSIONS]])


def thresholds(summary: dict[str, Any]) -> list[str]:
    rows = [["for", "precision", "recall", "give"]]
    for found in summary["thresholds"]:
        option = found["option"] and f"--threshold {shlex.quote(inert(found['option']))}"
        reached = [figure(found["precision"], 9), figure(found["recall"])]
        rows.append([goal_in_words(found), *reached, option or "no threshold reaches it"])
    return [*table(rows), *savings_in_words(summary)] if len(rows) > 1 else []


def answers(summary: dict[str, Any]) -> list[str]:
    """Not for a rare class, where the commonest answer is nearly always right."""
    found = summary["answers"]
    if summary["lead"] == "average_precision":
        found = [row for row in found if row["goal"] == "given"]
    rows = [["for", "answered", "accuracy", "give"]]
    for row in found:
        least = row["min_confidence"]
        option = "no confidence reaches it" if least is None else f"--min-confidence {least!r}"
        reached = [figure(row["answered"], 8), figure(row["accuracy"], 8)]
        rows.append([goal_in_words(row), *reached, option])
    return table(rows) if len(rows) > 1 else []


def changes(summary: dict[str, Any]) -> list[str]:
    lines = [inert(change_in_words(change)) for change in summary["changes"]]
    return ["Where the stream changed", *lines] if lines else []


def comparison(summary: dict[str, Any]) -> list[str]:
    if not summary["comparison"]:
        return []
    rows = [["compared", "", "", "difference", "95% interval", ""]]
    for key in summary["comparison"][0]["measures"]:
        rows.append([MEASURES[key], "as given", figure(summary[key]), "", "", ""])
        for other in summary["comparison"]:
            found = other["measures"][key]
            gain = "" if found["difference"] is None else f"{found['difference']:+.4f}"
            interval = "{:+.4f} to {:+.4f}".format(*found["interval"]) if found["interval"] else ""
            verdict = VERDICTS.get(found["verdict"], "too few to tell")
            rows.append(
                ["", short(other["options"], 60), figure(found["value"]), gain, interval, verdict]
            )
    return table(rows)


@contextmanager
def progress_bar(source: Any, score: Callable[[], str]) -> Iterator[Callable[[], None]]:
    """Yields a function to call often. `source` has a `size`, and says how much is `done`."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    shape = "{percentage:3.0f}% {bar} {remaining} left  {desc}" if source.size else "{desc}"
    with tqdm(total=source.size, bar_format=shape, leave=False, delay=0.2, miniters=0) as bar:

        def advance() -> None:
            if bar.update(source.done - bar.n):
                bar.set_description_str(score(), refresh=False)

        yield advance


def beside_bar(write: Callable[[str], object]) -> Callable[[str], None]:
    """Lets a warning have a line of its own while the bar is drawn."""

    def written(text: str) -> None:
        click.echo("\r\x1b[K" * sys.stderr.isatty(), nl=False, err=True)
        write(text)

    return written
