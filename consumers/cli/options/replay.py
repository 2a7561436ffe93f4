"""The options that only `streamnb replay` has."""

from __future__ import annotations

import dataclasses
import functools
import re
import sys
from collections.abc import Callable
from typing import Any

import click

from streamnb.dates import seconds_in_date
from streamnb.engine import Settings
from streamnb.errors import BadInput, show

from ...replay.delay import Delay
from ...replay.evaluation import Wanted
from ...replay.evaluation.costs import Cost
from .files import keep_option, max_rejected_option, parsed_by
from .kinds import Duration


def delay(text: str) -> Delay:
    if text.strip().isdecimal():
        return Delay(int(text), in_seconds=False)
    if not text.strip()[-1:].isalpha() or not 0 <= Duration().convert(text, None, None) < 1e12:
        raise BadInput(f"{show(text)} is neither a number of records nor a duration such as 2h")
    return Delay(Duration().convert(text, None, None), in_seconds=True)


def bound(text: str) -> tuple[int, bool]:
    """An offset, or a date as milliseconds."""
    if text.isdecimal():
        return int(text), False
    seconds = seconds_in_date(text)
    if not seconds >= 0:
        raise BadInput(f"{show(text)} is neither an offset nor a date such as 2026-03-01T12:00Z")
    return round(seconds * 1000), True


def cost(text: str) -> Cost:
    try:
        amount = float(text)
    except ValueError:
        return text
    if not 0 <= amount < 1e100:
        raise BadInput(f"{show(text)} is neither an amount of 0 or more nor a field's name")
    return amount


SHARE = click.FloatRange(0, 1, min_open=True)
option = click.option
delay_option = option(
    "--delay",
    metavar="N|DURATION",
    **parsed_by(delay),
    help="Hold each label back by N records, or by a time such as 2h.",
)
OPTIONS = [
    click.argument("files", nargs=-1),
    option("--save", metavar="SNAPSHOT", help="Save the model and the waiting events at the end."),
    option(
        "--predictions", metavar="FILE", help="Write each prediction: .jsonl, .csv, .parquet or -."
    ),
    keep_option,
    option("--report", metavar="HTML", help="Write a page of charts that works offline."),
    option("--rejects", metavar="FILE", help="Write each rejected record's place and reason."),
    option("--json", "as_json", is_flag=True, help="Print the summary as one JSON object."),
    option(
        "--labels",
        metavar="FILE",
        multiple=True,
        help="Labels to join by id; with --topic, a topic.",
    ),
    option("--label-time", metavar="FIELD", help="When each of --labels came. [default: --time]"),
    delay_option,
    option(
        "--positive", metavar="CLASS", help="Find thresholds for this. [default: the rarer of two]"
    ),
    option(
        "--precision",
        type=SHARE,
        default=0.9,
        metavar="P",
        show_default=True,
        help="The precision that a threshold should reach.",
    ),
    option(
        "--recall",
        type=SHARE,
        default=0.9,
        metavar="P",
        show_default=True,
        help="The recall that a threshold should reach.",
    ),
    option(
        "--miss-cost",
        metavar="AMOUNT|FIELD",
        **parsed_by(cost),
        help="What it costs to miss one of the class: find the cheapest threshold.",
    ),
    option(
        "--false-alarm-cost",
        metavar="AMOUNT|FIELD",
        **parsed_by(cost),
        help="What it costs to flag one that is not of the class.",
    ),
    option(
        "--accuracy",
        type=SHARE,
        default=0.95,
        metavar="P",
        show_default=True,
        help="The accuracy that a --min-confidence should reach.",
    ),
    option(
        "--compare",
        metavar="'OPTIONS'",
        multiple=True,
        help="Replay with these options too, such as '--half-life 1000', and tell gain from noise.",
    ),
    max_rejected_option,
    option("--topic", metavar="TOPIC", help="Read this Kafka topic in place of files."),
    option(
        "--from",
        "start",
        metavar="OFFSET|DATE",
        **parsed_by(bound),
        help="Where in the topic to start.",
    ),
    option(
        "--to",
        "stop",
        metavar="OFFSET|DATE",
        **parsed_by(bound),
        help="What in the topic to stop before.",
    ),
]


# Replay reads these. Any other unknown ending gets JSON Lines.
UNWRITTEN_FORMS = re.compile(r"\.(xls[xb]?|ods|arrow|feather|zip|zst|bz2|xz)$", re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class ReplayOptions:
    files: tuple[str, ...] = ()
    save: str | None = None
    predictions: str | None = None
    keep: tuple[str, ...] = ()
    report: str | None = None
    rejects: str | None = None
    as_json: bool = False
    labels: tuple[str, ...] = ()
    label_time: str | None = None
    delay: Delay | None = None
    positive: str | None = None
    precision: float = 0.9
    recall: float = 0.9
    accuracy: float = 0.95
    miss_cost: Cost | None = None
    false_alarm_cost: Cost | None = None
    compare: tuple[str, ...] = ()
    max_rejected: float = 0.5
    topic: str | None = None
    start: tuple[int, bool] | None = None
    stop: tuple[int, bool] | None = None

    def __post_init__(self) -> None:
        if self.files and self.topic:
            raise click.UsageError("give files or --topic, not both")
        if not self.files and not self.topic:
            raise click.UsageError("name a file to replay, - for standard input, or a --topic")
        if not self.topic and (self.start or self.stop):
            raise click.UsageError("--from and --to need a --topic")
        if (self.miss_cost is None) != (self.false_alarm_cost is None):
            raise click.UsageError("give both --miss-cost and --false-alarm-cost, or neither")
        if self.label_time and not self.labels:
            raise click.UsageError("--label-time needs --labels")
        if [*self.files, *self.labels].count("-") > 1:
            raise click.UsageError("standard input can be read only once")
        if self.predictions and UNWRITTEN_FORMS.search(self.predictions):
            raise click.UsageError(
                f"--predictions {self.predictions} would not be in that format: give a name that "
                "ends in .csv, .tsv, .jsonl or .parquet"
            )
        if self.as_json and "-" in self.outputs.values():
            raise click.UsageError("--json needs standard output to itself: give a file's name")

    def wanted(self, settings: Settings) -> Wanted:
        miss, false_alarm = self.miss_cost, self.false_alarm_cost
        unread = (settings.label, settings.id, settings.time, settings.weight, *settings.ignore)
        for name in (miss, false_alarm):
            if isinstance(name, str) and name in unread:
                raise BadInput(
                    f"the cost {show(name)} must be an ordinary field of the record: to hide it "
                    f"from the model, give --field {name}=ignored in place of its present option"
                )
        costs = None if miss is None or false_alarm is None else (miss, false_alarm)
        by_period = bool(self.report or self.compare)
        return Wanted(self.positive, self.precision, self.recall, self.accuracy, costs, by_period)

    @property
    def outputs(self) -> dict[str, str | None]:
        names = ("save", "predictions", "report", "rejects")
        return {f"--{name}": getattr(self, name) for name in names}


def replay_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options to a command, which gets them as one argument, `given`."""

    @functools.wraps(function)
    def gathered(**arguments: Any) -> Any:
        own = {field.name: arguments.pop(field.name) for field in dataclasses.fields(ReplayOptions)}
        if not own["files"] and not own["topic"] and not sys.stdin.isatty():
            own["files"] = ("-",)
        return function(given=ReplayOptions(**own), **arguments)

    for add in reversed(OPTIONS):
        add(gathered)
    return gathered
