"""`streamnb inspect`: what a snapshot holds."""

from __future__ import annotations

from typing import Any

import click
import msgspec

from streamnb import Engine, load
from streamnb.engine import Store
from streamnb.models import Model
from streamnb.snapshot import digest

from ..options.engine import store_option
from ..outline import outline


@click.command("inspect")
@click.argument("snapshot")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with nothing cut.")
@store_option
def command(snapshot: str, as_json: bool, store: Store) -> None:
    """Show what a snapshot holds."""
    facts = facts_of(load(snapshot, store))
    if as_json:
        import json

        # ASCII only, so that JSON too is inert in a terminal.
        click.echo(json.dumps(facts, allow_nan=False))
    else:
        click.echo("\n".join(outline(facts)))


def facts_of(subject: Model | Engine) -> dict[str, Any]:
    model = subject.model if isinstance(subject, Engine) else subject
    facts = {
        "holds": "engine" if isinstance(subject, Engine) else "model",
        "model": model.kind,
        "digest": digest(subject),
        "examples": model.examples,
        "settings": model.settings,
    }
    facts |= {name: part for name, part in model.describe().items() if name not in facts}
    if isinstance(subject, Engine):
        stats = subject.stats()
        del stats["examples"]
        facts["engine"] = {"settings": msgspec.structs.asdict(subject.settings), **stats}
    return plain(facts)  # type: ignore[no-any-return]


def plain(value: Any) -> Any:
    """Only what JSON can carry: keys are text, and a number that is not finite is null."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if value - value == 0 else None
    return value if value is None or isinstance(value, (str, int)) else str(value)
