"""Groups the commands and options of `--help` by the job that they do."""

from __future__ import annotations

import functools

import click

COMMAND_GROUPS = {
    "Work on files": ("replay", "predict", "inspect", "demo"),
    "Work on Kafka": ("serve", "configure", "export", "rollback", "audit"),
}
OPTION_GROUPS = {
    "Choose what to audit": "model-version record",
    "Describe the records": "label id id-from-key time weight ignore classes",
    "Save the results": "output save predictions keep report rejects json",
    "Decide what is published": "top min-confidence threshold reasons",
    "Choose a threshold, or settings": (
        "positive precision recall miss-cost false-alarm-cost accuracy compare"
    ),
    "Choose the model": (
        "model load half-life priors field trees max-tokens max-entities alpha smoothing "
        "true-threshold"
    ),
    "Learn from labels that come late": (
        "labels label-id labels-mean label-time delay label-wait default-label max-waiting "
        "state-dir"
    ),
    "Read files": (
        "format encoding delimiter sheet header-line columns text-columns missing decimal "
        "date-format max-rejected"
    ),
    "Read from Kafka": (
        "bootstrap-servers app input start topic from to client client-config client-property "
        "connect-timeout schema-registry plain-text integer-keys"
    ),
    "Run a worker": (
        "instance no-learn snapshot-every keep-journal max-dead-letters accept-lost-input "
        "metrics-address log-level log-format"
    ),
    "General": "config help",
}
FEWEST_TO_GROUP = 12


def with_groups(command: click.Command) -> click.Command:
    if len(command.params) >= FEWEST_TO_GROUP:
        command.format_options = functools.partial(write_options, command)  # type: ignore[method-assign]
    return command


def write_options(command: click.Command, ctx: click.Context, page: click.HelpFormatter) -> None:
    records = {
        max(param.opts, key=lambda flag: flag.startswith("--"))[2:]: record
        for param in command.get_params(ctx)
        if isinstance(param, click.Option) and (record := param.get_help_record(ctx))
    }
    required = [param.opts[0][2:] for param in command.params if param.required]
    sections = {"Required": [flag for flag in required if flag in records]}
    for title, names in OPTION_GROUPS.items():
        sections[title] = [flag for flag in names.split() if flag in records.keys() - required]
    for title, flags in sections.items():
        if flags:
            with page.section(title):
                page.write_dl([records[flag] for flag in flags])


def write_commands(group: click.Group, ctx: click.Context, page: click.HelpFormatter) -> None:
    for title, names in COMMAND_GROUPS.items():
        commands = [group.get_command(ctx, name) for name in names]
        with page.section(title):
            page.write_dl([(str(c.name), c.get_short_help_str(80)) for c in commands if c])
