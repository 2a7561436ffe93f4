"""`streamnb audit`: what did the model know when it made that prediction?"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from typing import Any

import click

from streamnb import save
from streamnb.engine import MAX_RECORD_BYTES, RULE, Store

from ...kafka.app import App
from ...replay.audit import engine_at, explained, logged_in, record_at
from ...replay.batch import Envelope
from ..options.cluster import Cluster, app_options
from ..options.engine import store_option
from ..options.formats import PATIENCE_SECONDS, Formats, format_options
from ..terminal import inert, table, warn
from .inspect import plain

MOST_SHARES = 15


@click.command("audit")
@app_options
@click.argument("prediction", required=False)
@click.option(
    "--model-version", type=click.IntRange(0), metavar="N", help="Only rebuild this state."
)
@click.option("--record", metavar="JSON", help="The record, if its topic no longer holds it.")
@click.option("--save", "path", metavar="SNAPSHOT", help="Save the rebuilt state.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with nothing cut.")
@format_options
@store_option
def command(
    cluster: Cluster,
    app: App,
    formats: Formats,
    store: Store,
    prediction: str | None,
    model_version: int | None,
    record: str | None,
    path: str | None,
    as_json: bool,
) -> None:
    """Rebuild the state that made a prediction, and explain the prediction with it.

    PREDICTION is the JSON of one message of the output topic, or - to read it from standard
    input. Nothing in Kafka changes. The exit status is 1 if the probabilities are not reproduced.
    """
    if (prediction is None) == (model_version is None):
        raise click.UsageError("give either a PREDICTION or a --model-version")
    logged = None
    if prediction is not None:
        is_piped = prediction == "-"
        logged = logged_in(
            sys.stdin.buffer.read(MAX_RECORD_BYTES) if is_piped else os.fsencode(prediction)
        )
    version = logged.model_version if logged else model_version or 0
    engine = cluster.ask(lambda client: engine_at(client, app, version, store))
    facts = {
        "model_version": version,
        "examples": engine.stats()["examples"],
        "rule": engine.stored_rule,
        "digest": engine.digest(),
    }
    if logged is not None:
        decoders = formats.decoders(cluster, lambda: engine.settings, (), PATIENCE_SECONDS)
        decoder = decoders(logged.source.topic)
        if record is None:
            event = cluster.ask(lambda client: record_at(client, logged.source, decoder))
        else:
            event = decoder.value(os.fsencode(record), ()), Envelope(None, None)
        facts |= explained(engine, logged, *event)
    if path:
        save(engine, path)
    click.echo(json.dumps(plain(facts)) if as_json else "\n".join(account(facts)))
    if engine.stored_rule != RULE and not facts.get("reproduced"):
        older = (
            f"version {version} was learned under rule {engine.stored_rule}, and this streamnb "
            f"follows rule {RULE}, so the rebuilt state only comes close to the real one"
        )
        if logged is not None:
            raise click.ClickException(f"{older}: it cannot confirm or refute this prediction")
        warn(older)
    elif facts.get("reproduced") is False:
        raise click.ClickException(
            "the rebuilt state gives other probabilities than were published: "
            "check that the prediction is this app's, and the record its own"
        )


def account(facts: dict[str, Any]) -> Iterator[str]:
    yield f"Model version {facts['model_version']:,} had learned {facts['examples']:,} examples."
    yield f"digest {facts['digest']}"
    if facts["rule"] != RULE:
        yield f"It is from before the upgrade to learning rule {RULE}, and was rebuilt under that."
    if "prediction" not in facts:
        return
    published, rebuilt = facts["probabilities"], facts["rebuilt_probabilities"]
    likeliest = sorted(published, key=lambda name: -published[name])[:5]
    yield ""
    if not published:
        yield "It predicted nothing, since it knew fewer than two classes."
        return
    if facts["prediction"] is None:
        yield "It predicted nothing, since it was not sure."
    else:
        yield f"It predicted {inert(facts['prediction'])}."
    rows = [[name, published[name], rebuilt.get(name)] for name in likeliest]
    yield from table([["class", "published", "rebuilt"], *rows])
    if why := facts["explanation"]:
        shares = list(why["shares"].items())
        rows = [[term, facts["features"].get(term, ""), share] for term, share in shares]
        if rest := shares[MOST_SHARES:]:
            rows[MOST_SHARES:] = [[f"({len(rest)} more)", "", sum(share for _, share in rest)]]
        rows += [["(prior)", "", why["prior"]], ["(in all)", "", why["log_odds"]]]
        yield ""
        yield from table([["term", "value", f"log odds against {why['versus']}"], *rows])
