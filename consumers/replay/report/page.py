"""Fills the report's template. Jinja escapes all that comes from the records."""

from __future__ import annotations

import re
import shlex
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from .. import wording
from ..evaluation import Evaluation
from ..run import Replay
from ..summary import unread
from . import charts
from .importance import importance

MOST_IN_TABLE = 10
MOST_IN_CHART = 80
MOST_CONFUSIONS = 12
WEAKEST = 3
# Controls, direction overrides, and bytes that were not UTF-8.
UNSHOWABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def page(replay: Replay, summary: dict[str, Any], title: str) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"text": text, "count": "{:,}".format, "share": share, "fixed": fixed}
    environment.filters["quoted"] = shlex.quote
    source = files(__package__).joinpath("template.html").read_text("utf-8")
    environment.globals["unread"] = unread
    environment.globals["wording"] = wording
    evaluation = replay.evaluation
    parts: dict[str, Any] = {}
    if summary["scored"]:
        with charts.styled():
            parts = {
                "over_time": charts.over_time(
                    evaluation.totals, summary, evaluation.histogram(summary["positive"])
                ),
                "answers": answers(evaluation, summary),
                "calibration": charts.calibration(summary["calibration"]),
                "curves": curves(replay.evaluation, summary),
                "importance": importance(replay.engine, replay.evaluation.recorder.classes),
                "mistakes": replay.mistakes.worst() if replay.mistakes else [],
                **confusion(summary["confusion"]["classes"], summary["confusion"]["counts"]),
            }
    return environment.from_string(source).render(title=title, summary=summary, **parts)


def curves(evaluation: Evaluation, summary: dict[str, Any]) -> str:
    precisions = {
        name: figures["average_precision"]
        for name, figures in summary["classes"].items()
        if figures["average_precision"] is not None
    }
    names = sorted(precisions, key=precisions.__getitem__)[:MOST_IN_CHART]
    if summary["positive"] is not None:
        names = [summary["positive"]]
    named = names if len(names) <= len(charts.OTHERS) else names[:WEAKEST]
    drawn = [
        (text(name, 36) if name in named else None, points)
        for name in names
        if (points := evaluation.points(name))
    ]
    return charts.precision_recall(drawn, [t for t in summary["thresholds"] if t["option"]])


def answers(evaluation: Evaluation, summary: dict[str, Any]) -> str | None:
    points = evaluation.totals.answers.points()
    if points is None or summary["lead"] == "average_precision":
        return None
    return charts.answers(
        points, [row for row in summary["answers"] if row["accuracy"] is not None]
    )


def confusion(names: list[str], rows: list[list[int]]) -> dict[str, Any]:
    counts = np.array(rows)
    errors = counts - np.diag(counts.diagonal())
    worst = np.argsort(-errors, axis=None, kind="stable")[:MOST_CONFUSIONS]
    pairs = [
        (names[label], names[predicted], rows[label][predicted], sum(rows[label]))
        for label, predicted in zip(*np.unravel_index(worst, errors.shape), strict=True)
        if errors[label, predicted]
    ]
    shown = np.sort(np.argsort(-errors.sum(axis=1), kind="stable")[:MOST_IN_CHART])
    chart = None
    if len(names) > MOST_IN_TABLE:
        chart = charts.confusion([text(names[n], 30) for n in shown], counts[np.ix_(shown, shown)])
    return {"confusion_chart": chart, "classes_in_chart": len(shown), "confusions": pairs}


def text(value: Any, longest: int = 80) -> str:
    spelled = ": ".join(map(str, value)) if isinstance(value, tuple) else str(value)
    spelled = spelled if len(spelled) <= longest else f"{spelled[: longest - 1]}\u2026"
    return UNSHOWABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", spelled)


def share(value: float | None) -> str:
    if value is not None and 0.9995 <= value < 1:
        return ">99.9%"
    return "\u2013" if value is None else f"{value:.1%}"


def fixed(value: float | None, digits: int = 3) -> str:
    return "\u2013" if value is None else f"{value:.{digits}f}"
