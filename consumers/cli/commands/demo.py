"""`streamnb demo`: watch the model learn a real stream, with no network and no broker."""

from __future__ import annotations

import itertools
import sys
import time
from importlib.resources import files
from typing import Any

import click

from ...replay.batch import Batch
from ...replay.evaluation import Wanted
from ...replay.evaluation.sums import CORRECT, MAJORITY, SCORED
from ...replay.rejects import Rejects
from ...replay.run import Replay
from ...replay.sources import Files, ReadContext
from ...replay.summary import summary_of
from ..options.engine import EngineOptions, build_engine
from ..scorecard import scorecard
from ..terminal import warn

INTRODUCTION = """\
2,310 patches of outdoor photographs, each described by 18 numbers, and each one of 7 things:
brick, cement, foliage, grass, path, sky or window. (Image Segmentation, by the Vision Group of
the University of Massachusetts, as river ships it.)

The model starts empty. It predicts each patch, is then told the answer, and learns.
"""
CHECKPOINTS = (0, 10, 25, 50, 100, 200, 400, 800, 1500, 2310)
BAR = 30
PAUSE_SECONDS = 0.3


@click.command("demo")
def command() -> None:
    """Watch the model learn a real stream."""
    path = str(files("river") / "datasets" / "segment.csv.zip")
    engine = build_engine(EngineOptions(settings={"label": "category"}))
    replay = Replay(engine, Rejects(warn), Wanted())
    reading = ReadContext(engine.settings)
    records = [record for batch in Files([path], reading) for record in batch.records]
    click.echo(INTRODUCTION)
    click.secho(f"{'records':>12}  {'right':<{BAR + 6}}  always the commonest class", bold=True)
    before: Any = 0
    for start, stop in itertools.pairwise(CHECKPOINTS):
        replay.run([Batch(path, records[start:stop], range(start + 2, stop + 2))])
        sums = replay.evaluation.sums()
        right, commonest = (sums - before)[[CORRECT, MAJORITY]] / (sums - before)[SCORED]
        before = sums
        bar = click.style(("#" * round(right * BAR)).ljust(BAR), fg="green")
        click.echo(f"{f'{start + 1}-{stop}':>12}  {right:4.0%}  {bar}  {commonest:4.0%}")
        if sys.stdout.isatty():  # Otherwise it would be over before anyone could watch.
            time.sleep(PAUSE_SECONDS)
    click.echo("\n" + "\n".join(scorecard(summary_of(replay, reading))))
    click.echo("\nNow try your own log:  streamnb replay FILE --label FIELD --report report.html")
