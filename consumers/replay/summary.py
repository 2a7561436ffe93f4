"""What a finished replay has to say: its counts, its figures and its notices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import streamnb
from streamnb.dates import compact_moment
from streamnb.engine import Settings
from streamnb.engine.values import without_point
from streamnb.errors import show

from .delay import days
from .evaluation.notices import notices_on, order_notices
from .run import Replay
from .sources.context import ReadContext

Summary = dict[str, Any]
MOST_NAMED = 10


def summary_of(replay: Replay, reading: ReadContext) -> Summary:
    engine, labels = replay.engine, replay.labels
    stats = engine.stats()
    counts = {name: n - replay.counts_before[name] for name, n in stats["counts"].items()}
    counts["unmatched_labels"] += labels.unmatched if labels else 0
    counts["replaced_labels"] = labels.replaced if labels else 0
    summary = {
        "records": replay.records,
        "predicted": replay.feed.predicted,
        "labelled": counts.pop("labelled"),
        "unlabelled": replay.feed.unlabelled,
        "rejected": replay.rejects.count,
        "skipped": replay.feed.skipped + (labels.skipped if labels else 0),
        "waiting": stats["waiting"],
        "passed_over": dict(+reading.passed_over),
        "read_as_missing": dict(reading.read_as_missing.most_common()),
        "labels_read_as_missing": dict(reading.labels_read_as_missing.most_common()),
        **replay.evaluation.figures(),
        "comparison": [],
        "counts": counts,
        "first_rejected": replay.rejects.first,
        "notices": [],
        "model": engine.model.kind,
        "model_version": engine.version,
        "digest": engine.digest(),
        "compiled": streamnb.COMPILED,
        "seconds": replay.seconds,
        "records_per_second": replay.records / replay.seconds if replay.seconds else None,
    }
    recorder = replay.evaluation.recorder
    for notices in (
        reading_notices(reading),
        field_notices(replay, reading),
        time_notices(replay),
        label_notices(replay, summary, stats["early_labels"]),
        wait_notices(replay, summary),
        cost_notices(replay, summary),
        order_notices(recorder, summary, replay.feed.is_in_order_of_time),
        notices_on(recorder, replay.ignored),
    ):
        summary["notices"] += as_far_as_possible(notices)
    return summary


def as_far_as_possible(notices: Iterator[str]) -> Iterator[str]:
    """A fault in the advice must not cost the figures."""
    try:
        yield from notices
    except Exception as error:
        yield f"some notices could not be worked out ({error!r}), which changes no result"


def listed(names: Iterable[Any]) -> str:
    shown = list(map(show, names))
    more = len(shown) - MOST_NAMED
    return ", ".join(shown[:MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def by_spelling(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {show(text)}" for text, count in counts.items())


def unread(summary: Summary) -> Iterator[str]:
    """What the readers passed over or read as missing, in words."""
    if lines := summary["passed_over"]:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in lines.items())
        yield f"Lines passed over: {kinds}"
    for what, key in (("Labels", "labels_read_as_missing"), ("Values", "read_as_missing")):
        if summary[key]:
            yield f"{what} read as missing: {by_spelling(summary[key])}"


def reading_notices(reading: ReadContext) -> Iterator[str]:
    yield from reading.notices
    if reading.labels_read_as_missing and reading.missing is None:
        yield (
            f"some labels were read as missing ({by_spelling(reading.labels_read_as_missing)}): "
            "if they are classes, list all the classes with --classes, or give --missing ''"
        )


def lacking_fields(
    known: list[Any], unseen: set[Any], settings: Settings, reading: ReadContext
) -> Iterator[str]:
    """Of the model's `known` fields, those that it was never given, and why."""
    roles = {getattr(settings, option): option for option in ("label", "id", "time", "weight")}
    lacking = [name for name in known if name in unseen and name not in settings.ignore]
    for name in filter(roles.get, lacking):
        yield (
            f"the model's field {show(name)} was read as the {roles[name]}, so the predictions "
            f"were made without: give another --{roles[name]}"
        )
    lacking = [name for name in lacking if name not in roles]
    if empty := [name for name in lacking if name in reading.seen_columns]:
        yield f"no row has a value in {listed(empty)}, so the predictions were made without"
    lacking = [name for name in lacking if name not in reading.seen_columns]
    if lacking and len(lacking) == len(known):
        yield f"the input has none of the model's fields, {listed(lacking)}"
    elif lacking:
        yield (
            f"no record has the model's field{'s' * (len(lacking) > 1)} {listed(lacking)}, "
            "so the predictions were made without: check the names in the input"
        )


def field_notices(replay: Replay, reading: ReadContext) -> Iterator[str]:
    for field, option in replay.survey.unseen.items():
        if option in replay.needed and option != "label":  # A label may come at any time.
            yield replay.survey.lacks(option, field)
    if replay.feed.predicted:
        settings = replay.engine.settings
        yield from lacking_fields(replay.known_fields, replay.feed.lacking, settings, reading)
        yield from replay.survey.text_notices()
    for what, count in (replay.lost() - replay.lost_before).items():
        yield f"{count:,} {what}"


def time_notices(replay: Replay) -> Iterator[str]:
    # The engine divides a long number by 1,000.
    ends = replay.feed.earliest, replay.feed.latest
    if any(all(compact_moment(f"{end * unit:.0f}") for end in ends) for unit in (1, 1000)):
        yield (
            "the times look like dates such as 20240131, but are numbers, and so were read as "
            "counts since 1970: if they are dates, write them as text"
        )
    if replay.feed.runs_backwards:
        yield (
            "the records' times run backwards, so the model learned from the future, and waits "
            "for labels did not work: sort the log with its oldest record first"
        )


def label_notices(replay: Replay, summary: Summary, early_labels: int) -> Iterator[str]:
    settings, wanted = replay.engine.settings, replay.evaluation.wanted.positive
    counts, classes = summary["counts"], show(list(summary["classes"]))
    if replay.evaluation.recorder.labels == 0:
        # A loaded model may be there only to predict.
        if "label" in replay.needed or replay.labels is not None:
            yield f"no label reached an event (the label is the field {show(settings.label)})"
    elif wanted is not None and summary["positive"] is None:
        yield f"no scored label is {show(wanted)}: give --positive one of {classes}"
    known = set(map(without_point, summary["classes"]))
    for name in sorted(settings.thresholds):
        if without_point(name) not in known:
            yield f"{show(name)} has a --threshold, but is not among the classes {classes}"
    if replay.labels is not None and not replay.labels.is_timed and replay.delayed is None:
        yield (
            "the labels have no times, so each was learned right after its event: "
            "if live labels come later, give --label-time or --delay"
        )
    unmatched = counts["unmatched_labels"] + early_labels
    if unmatched and not (replay.feed.runs_backwards and replay.labels and replay.labels.is_timed):
        yield (
            f"{unmatched:,} labels found no event: check that the ids are spelled alike, "
            "and that --label-wait is long enough"
        )
    if counts["repeated_events"]:
        yield (
            f"{counts['repeated_events']:,} records repeat an earlier {show(settings.id)}, and "
            "were not learned as new events: if that field is no event's id, give --id ''"
        )
    if counts["unsampled"]:
        yield f"{counts['unsampled']:,} events or labels found no room: raise --max-waiting"
    if counts["refused"] > replay.rejects.count:
        yield f"the model refused {counts['refused']:,} labels: check that they are classes"


def cost_notices(replay: Replay, summary: Summary) -> Iterator[str]:
    costs = replay.evaluation.wanted.costs
    if costs is None or not summary["scored"]:
        return
    cheapest = next((row for row in summary["thresholds"] if row["goal"] == "cost"), None)
    if cheapest is None:
        classes = listed(summary["classes"])
        yield f"a cost needs a class of interest: give --positive one of {classes}"
    elif cheapest["unknown_costs"]:
        fields = listed(dict.fromkeys(cost for cost in costs if isinstance(cost, str)))
        yield (
            f"{cheapest['unknown_costs']:,} records have no amount of 0 or more in {fields}, and "
            "were taken to cost nothing"
        )


def wait_notices(replay: Replay, summary: Summary) -> Iterator[str]:
    settings, span = replay.engine.settings, replay.engine.stream_time
    if future := replay.engine.future_times:
        yield f"{future:,} records are dated over a day past the present, and moved no clock"
    if withheld := summary["counts"]["withheld"]:
        yield f"{withheld:,} events were not learned as the default label: their labels were lost"
    if settings.default_label is not None and summary["unlabelled"]:
        yield (
            f"{summary['unlabelled']:,} events have no id, so they could not wait, and were not "
            "learned as the default label: give --id a field that names each event"
        )
    if settings.default_label is None or not summary["waiting"] or replay.feed.runs_backwards:
        return
    if replay.engine.stats()["defaults_held"]:
        yield "the labels stopped, or stopped finding their events, so the last defaults were held"
    elif not summary["counts"]["expired"]:
        if span > settings.label_wait:
            cause = "the records are not in order of time. Sort them with the oldest first"
        elif span > 0:
            cause = (
                f"the log spans {days(span)}, and --label-wait is {days(settings.label_wait)}. "
                "Give a longer log, or a shorter wait"
            )
        elif settings.time is None:
            cause = "give --time"
        else:
            cause = f"the time in the field {show(settings.time)} never moved on"
        yield f"no wait ended, so nothing was learned as the default label: {cause}"
    elif not summary["scored"]:
        yield (
            "nothing was scored: a new model has two classes only after one --label-wait, "
            "and its predictions are judged after another. Give a longer log, or a shorter wait"
        )
