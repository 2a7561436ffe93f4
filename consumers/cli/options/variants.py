"""`replay --compare`: other settings for the same log."""

from __future__ import annotations

import dataclasses
import os
import shlex
from typing import Any

import click

from streamnb.errors import BadInput, StreamnbError, show

from .engine import EngineOptions, build_engine, engine_options, takes
from .replay import ReplayOptions, delay_option


@click.command(add_help_option=False)
@delay_option
@engine_options
def changes(options: EngineOptions, delay: Any) -> tuple[EngineOptions, Any]:
    return options, delay


def variants(
    given: ReplayOptions, options: EngineOptions
) -> list[tuple[str, ReplayOptions, EngineOptions]]:
    """Each with the command's own options where it gives none, and with no outputs."""
    if given.compare and not given.topic:
        for path in (*given.files, *given.labels):
            if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
                raise BadInput(
                    f"--compare reads the log again, which {path} does not allow: give a file"
                )
    quiet = dataclasses.replace(given, save=None, predictions=None, report=None, rejects=None)
    found = []
    for text in given.compare:
        try:
            own, delay = changes.main(shlex.split(text), "--compare", standalone_mode=False)
            merged = overlaid(options, own)
            build_engine(merged)  # A mistake is named before any replay.
        except (click.UsageError, StreamnbError, ValueError) as error:
            cause = error.format_message() if isinstance(error, click.UsageError) else error
            raise BadInput(
                f"--compare {show(text)}: {str(cause).rstrip('.')}. It takes options of the model "
                "and the records in quotes, as in --compare '--half-life 1000'"
            ) from None
        found.append((text, dataclasses.replace(quiet, delay=delay or given.delay), merged))
    return found


def overlaid(base: EngineOptions, own: EngineOptions) -> EngineOptions:
    """Another kind of model keeps those of the first one's settings that it has."""
    inherited = {
        name: value
        for name, value in base.model_settings.items()
        if own.model is None or takes(own.model, name)
    }
    settings = base.settings | own.settings
    if own.settings.get("ignore"):  # What had to be left out, such as a leak, still has to be.
        settings["ignore"] = [*base.settings.get("ignore", ()), *own.settings["ignore"]]
    if own.model_settings.get("fields"):
        own.model_settings["fields"] = (inherited.get("fields") or {}) | own.model_settings[
            "fields"
        ]
    return EngineOptions(
        own.model or base.model,
        own.load or base.load,
        inherited | own.model_settings,
        settings,
        own.state_dir or base.state_dir,
    )
