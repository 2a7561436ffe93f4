"""`streamnb predict`: score a file with a saved model."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import click

from streamnb import Engine
from streamnb.engine import Store
from streamnb.engine.settings import DECISIONS
from streamnb.errors import StreamnbError, show

from ...replay.batch import Batch
from ...replay.field_check import fitting
from ...replay.listed_fields import checking
from ...replay.outputs import STANDARD, check_apart, open_output
from ...replay.predictions import form_of, writer
from ...replay.predictions.columns import ScoreColumns
from ...replay.predictor import Predictor
from ...replay.rejects import Rejects
from ...replay.sources import Files, ReadContext
from ...replay.summary import lacking_fields, reading_notices, unread
from ...replay.survey import Survey
from ..options.engine import OPTIONS, EngineOptions, build_engine, gather, store_option
from ..options.files import FileOptions, file_options, keep_option, max_rejected_option
from ..scorecard import beside_bar, progress_bar
from ..terminal import inert, warn
from .replay import running

MANY_CLASSES = 50


def setting_options(function: Any) -> Any:
    for name in reversed(("label", "id", "ignore", *DECISIONS)):
        OPTIONS[name](function)
    return function


@click.command("predict")
@click.argument("snapshot")
@click.argument("files", nargs=-1)
@click.option(
    "--output",
    metavar="FILE",
    default=STANDARD,
    help="A .csv, .tsv, .jsonl or .parquet file. [default: standard output]",
)
@keep_option
@max_rejected_option
@setting_options
@store_option
@file_options
def command(
    snapshot: str,
    files: tuple[str, ...],
    output: str,
    keep: tuple[str, ...],
    max_rejected: float,
    layout: FileOptions,
    store: Store,
    **settings: Any,
) -> None:
    """Score files with a saved model, without learning.

    FILES are in any format that replay reads, and - is standard input. Each record gets one row,
    in order. Standard output gets JSON Lines if the input is JSON, and otherwise CSV.
    """
    if not files and sys.stdin.isatty():
        raise click.UsageError("name a file to score after the snapshot, or - for standard input")
    if output != STANDARD and form_of(output) is None:
        raise click.UsageError(f"--output {output} must end in .csv, .tsv, .jsonl or .parquet")
    files = files or (STANDARD,)
    check_apart({"--output": output}, [snapshot, *files])
    given = gather(settings).settings
    lists = {
        "ignore": given.get("ignore", ()),
        "text-columns": layout.text_columns or (),
        "keep": keep,
    }
    engine = engine_for(snapshot, given, store)
    reading = layout.context(engine, keep)
    source = Files(files, reading)
    rejects = Rejects(beside_bar(warn), None, max_rejected, can_list=False)
    predictor = Predictor(engine, rejects)
    survey = Survey(engine.model, {"time": engine.settings.time})
    with running(), ExitStack() as stack:
        file = open_output(output, stack)
        read = survey.noted(checking(source, lists, reading, survey))
        first, batches = peeked(fitting(read, predictor, engine.model))
        form = form_of(output) or ("jsonl" if reading.is_json else "csv")
        classes = engine.assess({}).classes
        columns = ScoreColumns(engine.settings, classes, keep, id_column(engine, first))
        rows = writer(file, form, keep, columns, stack)
        with progress_bar(source, lambda: f"{predictor.records:,} records") as progress:
            for batch in batches:
                predictor.take(batch, rows)
                rejects.check(predictor.records)
                progress()
        rejects.check(predictor.records, finished=True)
    counts = f"{predictor.records:,} records: {rejects.count:,} rejected"
    counts += f", {predictor.unsure:,} below --min-confidence" * bool(
        engine.settings.min_confidence
    )
    for line in (counts, *unread(vars(reading) | {"passed_over": +reading.passed_over})):
        click.echo(inert(line), err=True)
    if predictor.records:
        for notice in notices(engine, predictor, reading, survey):
            warn(notice)


def engine_for(snapshot: str, settings: dict[str, Any], store: Store) -> Engine:
    """Fields to ignore are added to the stored ones."""
    decisions = {name: settings.pop(name) for name in DECISIONS if name in settings}
    engine = build_engine(EngineOptions(load=snapshot, settings=decisions), store)
    if engine.settings.id in engine.model.field_names:  # as it may be in a model from Python
        settings.setdefault("id", None)
    ignore = [*engine.settings.ignore, *settings.pop("ignore", ())]
    roles = [settings.get("id"), settings.get("label")]
    engine.configure(**settings, ignore=[name for name in ignore if name not in roles])
    if len(engine.model.classes_) < 2:
        raise StreamnbError(
            f"{snapshot} has learned only the classes {show(engine.model.classes_)}, and a "
            "prediction needs two: replay a log with more labels"
        )
    return engine


def peeked(batches: Iterator[Batch]) -> tuple[Batch | None, Iterable[Batch]]:
    first = next(batches, None)
    return first, () if first is None else itertools.chain([first], batches)


def id_column(engine: Engine, first: Batch | None) -> str | None:
    """Only an input with ids gets a column for them."""
    field = engine.settings.id
    if engine.settings.id_from_key and first and first.envelopes:
        return field or "id"
    has_ids = field and first and (field in first.columns or first.any_has(field))
    return field if has_ids else None


def notices(
    engine: Engine, predictor: Predictor, reading: ReadContext, survey: Survey
) -> Iterator[str]:
    yield from reading_notices(reading)
    yield from lacking_fields(engine.model.field_names, predictor.lacking, engine.settings, reading)
    yield from survey.text_notices()
    for field in survey.unseen:
        yield (
            f"the input has no field {show(field)}, in which the model was given each record's "
            "time, so the predictions were made without: check the names in the input"
        )
    if (classes := len(engine.model.classes_)) > MANY_CLASSES and not engine.settings.top:
        yield f"each row has {classes:,} probabilities: --top 3 writes only the likeliest"
