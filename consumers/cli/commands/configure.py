"""`streamnb configure`: change a stored setting of a live app."""

from __future__ import annotations

import click
import msgspec

from streamnb.engine import Settings
from streamnb.engine.handover import check_classes
from streamnb.engine.settings import changed
from streamnb.engine.waiting.store import store_in
from streamnb.errors import BadInput, show

from ...kafka.app import App
from ...kafka.input.field_check import FieldCheck, fields_named
from ...kafka.state.fold import Fold
from ...kafka.state.journal import Configure
from ..options.cluster import Cluster, app_options
from ..options.engine import EngineOptions, engine_options, flag, named_classes
from ..options.formats import PATIENCE_SECONDS, Formats, format_options
from ..terminal import inert
from .changes import changeable_engine, commit_change

FEW_EVENTS = 20  # that lack a field refuse it, since a refusal here costs nothing


@click.command("configure")
@app_options
@format_options
@engine_options
def command(cluster: Cluster, app: App, formats: Formats, options: EngineOptions) -> None:
    """Change how a live app reads records, waits for labels or decides.

    All workers change at one point of the journal, and go on serving. Nothing that was learned is
    lost. With no change to make, it prints the stored settings.
    """
    engine, fold = changeable_engine(cluster, app, store_in(options.state_dir))
    for difference in options.model_differences(engine.model):
        raise BadInput(
            f"{difference}, and a model's own settings cannot change: train a new model, and "
            "deploy it with `streamnb rollback`"
        )
    check_classes(engine.model, named_classes(options))
    settings = changed(fold.settings, options.settings)
    before, after = msgspec.structs.asdict(fold.settings), msgspec.structs.asdict(settings)
    changes = {name: value for name, value in after.items() if value != before[name]}
    if not changes:
        for name, value in before.items():
            click.echo(inert(f"{flag(name)} {show(value)}"))
        click.echo("Nothing was changed", err=True)
        return
    check_fields(cluster, formats, fold, settings)
    commit_change(cluster, app, "configure", Configure(changes))
    for name, value in changes.items():
        click.echo(inert(f"{flag(name)} was {show(before[name])}, and is {show(value)}"), err=True)


def check_fields(cluster: Cluster, formats: Formats, fold: Fold, settings: Settings) -> None:
    """Refuses a field that the events do not have, as `serve` does at its start."""
    old, new = (
        {**fields_named(s, True), **fields_named(s, False)} for s in (fold.settings, settings)
    )
    named = {field: option for field, option in new.items() if old.get(field) != option}
    topics = {*fold.beginning.inputs, *(topic for topic, _ in fold.progress)}
    decoders = formats.decoders(cluster, lambda: settings, (), PATIENCE_SECONDS)
    needed, way_on = ("--id", "--time"), "correct the option"
    cluster.ask(
        lambda client: FieldCheck(
            client, sorted(topics), decoders, settings, named, needed, way_on, FEW_EVENTS
        ).sample()
    )
