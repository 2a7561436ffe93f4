"""`streamnb replay`: would this have worked on last month's log?"""

from __future__ import annotations

import atexit
import dataclasses
import gc
import json
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import click
import msgspec

from streamnb import Engine, snapshot
from streamnb.engine.handover import check_classes
from streamnb.engine.settings import WEEK
from streamnb.errors import BadInput, StreamnbError

from ...kafka.port import Interrupted, OutOfRange
from ...label_source import LabelSource
from ...replay.evaluation.comparison import Trial, compared
from ...replay.listed_fields import checking
from ...replay.outputs import check_apart, open_output
from ...replay.predictions import form_of, writer
from ...replay.predictions.columns import ReplayColumns
from ...replay.rejects import Rejects
from ...replay.run import Replay
from ...replay.sources import Files, ReadContext
from ...replay.summary import Summary, field_notices, summary_of
from ..options.cluster import Cluster, cluster_options
from ..options.engine import EngineOptions, build_engine, engine_options
from ..options.files import FileOptions, file_options
from ..options.formats import PATIENCE_SECONDS, Formats, format_options
from ..options.labels import check_has_labels, label_options
from ..options.replay import ReplayOptions, replay_options
from ..options.variants import variants
from ..scorecard import beside_bar, progress_bar, scorecard
from ..terminal import warn


@click.command("replay")
@replay_options
@file_options
@label_options
@engine_options
@cluster_options(required=False)
@format_options
def command(
    given: ReplayOptions,
    layout: FileOptions,
    options: EngineOptions,
    cluster: Cluster | None,
    formats: Formats,
    label_source: LabelSource,
) -> None:
    """Predict, score and learn a logged stream, record by record.

    FILES are JSON Lines, a JSON array, CSV, TSV, Parquet, Arrow, workbooks or the output of
    kcat -J, plain or compressed. They are read in order. - is standard input.
    """
    check_has_labels(label_source, bool(given.labels))
    inputs = [] if given.topic else [*given.files, *given.labels]
    # Only --save may replace the snapshot that was loaded: that is how a model is kept up to date.
    check_apart(given.outputs, inputs)
    check_apart(given.outputs | {"--save": None}, [options.load])
    others = variants(given, options)
    source = Source(layout, cluster, formats, label_source)
    with running(), ExitStack() as extras:
        # Outputs are opened first, so that a bad name is refused before the work and not after it.
        report = open_output(given.report, extras) if given.report else None
        trials = [source.trial(*variant) for variant in others]  # before --save replaces --load
        replay, reading = source.replay(given, options, warn)
        # The snapshot and the predictions are now on disk, whatever goes wrong below.
        summary = summary_of(replay, reading)
        try:
            if trials:
                add_comparison(summary, replay, trials)
            if report:
                write_report(replay, summary, given, report)
        finally:
            show(summary, given)


@dataclasses.dataclass(frozen=True)
class Source:
    """How the log is read, under any settings."""

    layout: FileOptions
    cluster: Cluster | None
    formats: Formats
    labels: LabelSource

    def replay(
        self, given: ReplayOptions, options: EngineOptions, say: Callable[[str], object]
    ) -> tuple[Replay, ReadContext]:
        engine = build_engine(options)
        check_classes(engine.model, {"--labels-mean": [self.labels.meaning]})
        costs = [
            cost for cost in (given.miss_cost, given.false_alarm_cost) if isinstance(cost, str)
        ]
        reading = self.layout.context(engine, [*given.keep, *costs])
        # A loaded model may be there only to predict.
        expects_label = options.load is None or "label" in options.settings
        reading.needs_label = expects_label and not given.labels
        reading.text_field = self.formats.text_field
        with ExitStack() as stack:
            if given.topic:
                ranges = topics(given, self.cluster, self.formats, engine, self.labels)
                events, labels = stack.enter_context(ranges)
            else:
                events, labels = files(given, reading, self.labels)
            replay = replayed(
                engine, given, options, reading, events, labels, self.labels, say, stack
            )
        return replay, reading

    def trial(
        self, text: str, given: ReplayOptions, options: EngineOptions
    ) -> tuple[Trial, list[str]]:
        """With the notices on options that found no field."""
        try:
            replay, reading = self.replay(given, options, lambda _: None)
        except StreamnbError as error:
            raise StreamnbError(f"with --compare {text!r}: {error}") from None
        evaluation = replay.evaluation
        notices = [*reading.notices, *field_notices(replay, reading)]
        return evaluation.trial(text, evaluation.figures()), notices


def add_comparison(summary: Summary, replay: Replay, trials: list[tuple[Trial, list[str]]]) -> None:
    summary["comparison"] = compared(replay.evaluation.trial("", summary), [t for t, _ in trials])
    for trial, notices in trials:
        own = [notice for notice in notices if notice not in summary["notices"]]
        if trial.figures["scored"] != summary["scored"]:
            own.append(
                f"{trial.figures['scored']:,} predictions were scored, and not "
                f"{summary['scored']:,}, so the figures are not of quite the same records"
            )
        summary["notices"] += [f"with {trial.options}, {notice}" for notice in own]


def replayed(
    engine: Engine,
    given: ReplayOptions,
    options: EngineOptions,
    reading: ReadContext,
    events: Any,
    label_streams: list[Any],
    label_source: LabelSource,
    say: Callable[[str], object],
    stack: ExitStack,
) -> Replay:
    saved = open_output(given.save, stack, compress=False) if given.save else None
    rejected = open_output(given.rejects, stack) if given.rejects else None
    publish = None
    if path := given.predictions:
        columns = ReplayColumns(engine.settings, given.keep)
        publish = writer(open_output(path, stack), form_of(path), given.keep, columns, stack)
    rejects = Rejects(beside_bar(say), rejected, given.max_rejected)
    labels = mistakes = None
    if label_streams:
        from ...replay.labels import Labels

        labels = Labels(engine, given.label_time, label_source)
        labels.read((batch for stream in label_streams for batch in stream), rejects)
        if labels.is_timed and given.delay:
            raise BadInput("the labels have their own times, which --delay would contradict")
    if given.report:
        from ...replay.report.mistakes import Mistakes

        mistakes = Mistakes(engine)
    wanted = given.wanted(engine.settings)
    needed = {*options.settings} - {"label"} | ({"label"} if reading.needs_label else set())
    is_default_wait = "label_wait" not in options.settings and engine.settings.label_wait == WEEK
    delay = given.delay and given.delay._replace(may_extend_wait=is_default_wait)
    replay = Replay(engine, rejects, wanted, delay, labels, publish, mistakes, needed)
    lists = {
        "ignore": options.settings.get("ignore", ()),
        "field": options.model_settings.get("fields") or (),
        "text-columns": reading.text_columns,
        "keep": given.keep,
    }
    with progress_bar(events, replay.running_score) as progress:
        replay.run(checking(events, lists, reading, replay.survey), progress)
    place = given.topic or (given.files[0] if len(given.files) == 1 else "the input")
    # A part of a log, saved to be resumed, may end before its first label.
    is_part = bool(given.save) and engine.stats()["waiting"] and "label" not in options.settings
    if reading.needs_label and not is_part:
        replay.check_labelled("standard input" if place == "-" else place)
    replay.check_costs("standard input" if place == "-" else place)
    if saved:
        extra = None
        if given.topic:
            from ...kafka.input.beginning import as_extra

            read = [at for each in (events, *label_streams) for at in each.read_until]
            extra = as_extra(read) if read else None
        snapshot.write(engine, saved, extra)
    return replay


def write_report(replay: Replay, summary: Summary, given: ReplayOptions, file: BinaryIO) -> None:
    names = ["standard input" if path == "-" else Path(path).name for path in given.files]
    try:
        from ...replay.report.page import page

        file.write(page(replay, summary, given.topic or ", ".join(names)).encode())
    except Exception as error:
        raise StreamnbError(
            f"the report could not be made ({error!r}), but every other output is whole"
        ) from error


def files(
    given: ReplayOptions, reading: ReadContext, source: LabelSource
) -> tuple[Files, list[Files]]:
    settings = reading.settings
    if given.labels and settings.id is None and not settings.id_from_key:
        raise BadInput("--labels are joined by id: name its field with --id")
    of_labels = dataclasses.replace(
        reading,
        settings=msgspec.structs.replace(
            settings, time=given.label_time or settings.time, id=source.id or settings.id, ignore=()
        ),
        format=None,
        sheet=None,
        header_line=None,
        columns=(),
        needs_label=source.meaning is None,
        is_labels=True,
        label_source=source,
        known_fields=[],
    )
    return Files(given.files, reading), [Files([path], of_labels) for path in given.labels]


@contextmanager
def topics(
    given: ReplayOptions,
    cluster: Cluster | None,
    formats: Formats,
    engine: Engine,
    source: LabelSource,
) -> Iterator[tuple[Any, list[Any]]]:
    from ...replay.sources.topic import Bound, TopicRange

    if cluster is None:
        raise click.UsageError("--topic needs --bootstrap-servers")
    start, stop = (bound and Bound(*bound) for bound in (given.start, given.stop))
    # An offset in the events says nothing of where their labels are.
    since, until = (bound if bound and bound.is_time else None for bound in (start, stop))
    decoders = formats.decoders(
        cluster, lambda: engine.settings, given.labels, PATIENCE_SECONDS, source
    )
    try:
        with closing(cluster.connect(patient=True)) as client:
            labels = [TopicRange(client, t, since, until, None, decoders(t)) for t in given.labels]
            topic = str(given.topic)
            yield TopicRange(client, topic, start, stop, None, decoders(topic)), labels
    except OutOfRange:
        raise StreamnbError("the range expired while it was read: give a later --from") from None
    except Interrupted as failure:
        raise StreamnbError(
            f"Kafka at {cluster.servers} did not answer ({failure}): check "
            "--bootstrap-servers and the security settings, and try again"
        ) from None


@contextmanager
def running() -> Iterator[None]:
    """SIGTERM cleans up as Ctrl-C does, and the collector spares the short-lived records."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            restore.callback(signal.signal, signal.SIGTERM, before)
        restore.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)  # A last collection would only delay the exit.
        yield


def show(summary: Summary, given: ReplayOptions) -> None:
    if given.as_json:
        # ASCII only, so that JSON too is inert in a terminal.
        click.echo(json.dumps(summary, allow_nan=False))
    else:
        click.echo("\n".join(scorecard(summary)), err="-" in given.outputs.values())
    for notice in summary["notices"]:
        warn(notice)
