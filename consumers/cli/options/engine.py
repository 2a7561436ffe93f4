"""The options that describe the records and the model, for every command that runs an engine."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import time
from collections.abc import Callable
from typing import Any

import click

from streamnb import Engine, load
from streamnb.engine.handover import check_classes, classes_of
from streamnb.engine.settings import DECISIONS, Settings, changed
from streamnb.engine.waiting.store import Store, store_in
from streamnb.errors import BadInput, show
from streamnb.models import DEFAULT_MODEL, MODELS, Model

from ..terminal import warn
from .kinds import Duration, Items, Pairs

FIELD_KINDS = ("category", "entity", "text", "count", "gaussian", "ignored")
SMOOTHINGS = ("laplace", "jelinek-mercer", "dirichlet", "absolute")


def choice(names: Any) -> Any:
    return click.Choice(list(names), case_sensitive=False)


def option(*names: str, **details: Any) -> Callable[..., Any]:
    """With no default of its own, so that None means that the user did not give it."""
    is_list = isinstance(details.get("type"), Items)
    return click.option(*names, **({"multiple": True} if is_list else {"default": None}), **details)


OPTIONS = {
    "model": option(
        "--model", type=choice(MODELS), help=f"The kind of model. [default: {DEFAULT_MODEL}]"
    ),
    "load": option("--load", metavar="SNAPSHOT", help="Start from a saved model or engine."),
    "label": option("--label", metavar="FIELD", help="The class to learn. [default: label]"),
    "id": option(
        "--id", metavar="FIELD", help="Joins an event to its label; '' for none. [default: id]"
    ),
    "id_from_key": option("--id-from-key", is_flag=True, help="The id is the Kafka message's key."),
    "time": option("--time", metavar="FIELD", help="When the record happened: a date or epoch."),
    "weight": option("--weight", metavar="FIELD", help="How many times the record counts."),
    "ignore": option("--ignore", type=Items(), metavar="A,B", help="Fields to leave out."),
    "classes": option("--classes", type=Items(), metavar="A,B", help="Reject any other label."),
    "label_wait": option(
        "--label-wait", type=Duration(), help="How long an event awaits its label. [default: 7d]"
    ),
    "default_label": option(
        "--default-label", metavar="CLASS", help="Learn an event as this when its wait ends."
    ),
    "max_waiting": option(
        "--max-waiting",
        type=click.IntRange(0),
        metavar="N",
        help="Keep only a sample of N events waiting; 0 keeps all. [default: 0]",
    ),
    "state_dir": option(
        "--state-dir",
        metavar="FOLDER",
        help="Holds the waiting events that outgrow memory. [default: a temporary one]",
    ),
    "thresholds": option(
        "--threshold",
        "thresholds",
        type=Pairs("CLASS=P", click.FloatRange(0, 1)),
        help="Predict this class when, and only when, its probability reaches P.",
    ),
    "reasons": option(
        "--reasons", type=click.IntRange(0), metavar="N", help="Add N reasons to each prediction."
    ),
    "top": option(
        "--top", type=click.IntRange(0), metavar="N", help="Publish only the N likeliest classes."
    ),
    "min_confidence": option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        metavar="P",
        help="Leave a prediction empty if its probability is below P.",
    ),
    "half_life": option(
        "--half-life", type=float, metavar="N", help="A record counts half after N more."
    ),
    "priors": option(
        "--priors",
        type=Pairs("learned|uniform|CLASS=P,...", click.FLOAT, ("learned", "uniform")),
        metavar="learned|uniform|CLASS=P,...",
        help="How likely each class is before any field is read.",
    ),
    "alpha": option("--alpha", type=float, help="Count models: the strength of smoothing."),
    "smoothing": option("--smoothing", type=choice(SMOOTHINGS), help="Count models: its kind."),
    "true_threshold": option(
        "--true-threshold", type=float, help="Bernoulli: a value above this is present."
    ),
    "max_tokens": option(
        "--max-tokens", type=int, metavar="N", help="Auto: keep at most this many words and values."
    ),
    "max_entities": option(
        "--max-entities", type=int, metavar="N", help="Auto: keep the history of at most this many."
    ),
    "trees": option(
        "--trees", type=int, metavar="N", help="Auto: small trees that correct it; 0 for none."
    ),
    "fields": option(
        "--field",
        "--fields",
        "fields",
        type=Pairs("FIELD=KIND", choice(FIELD_KINDS)),
        help=f"Auto: read this field as {', '.join(FIELD_KINDS)}.",
    ),
}


@dataclasses.dataclass(frozen=True)
class EngineOptions:
    """Only what the user gave. The rest comes from a stored state, or from the defaults."""

    model: str | None = None
    load: str | None = None
    model_settings: dict[str, Any] = dataclasses.field(default_factory=dict)
    settings: dict[str, Any] = dataclasses.field(default_factory=dict)
    state_dir: str | None = None

    @property
    def decisions(self) -> dict[str, Any]:
        """The settings that change what is published, and not what is learned."""
        return {name: value for name, value in self.settings.items() if name in DECISIONS}

    def difference(self, engine: Engine) -> str | None:
        """Names a given option under which this engine would have learned differently."""
        differences = self.model_differences(engine.model) + self.record_differences(engine)
        return differences[0] if differences else None

    def model_differences(self, model: Model) -> list[str]:
        if self.model not in (None, model.kind):
            return [differs("model", model.kind, self.model)]
        stored = model.settings
        wanted = new_model(model.kind, stored | self.model_settings).settings
        return [
            differs(name, stored[name], wanted[name])
            for name in self.model_settings
            if stored[name] != wanted[name]
        ]

    def record_differences(self, engine: Engine) -> list[str]:
        stored, wanted = engine.settings, changed(engine.settings, self.settings)
        return [
            differs(name, getattr(stored, name), getattr(wanted, name))
            for name in self.settings
            if name not in DECISIONS and getattr(stored, name) != getattr(wanted, name)
        ]


def engine_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options to a command, which gets them as one argument, `options`."""

    @functools.wraps(function)
    def gathered(**arguments: Any) -> Any:
        options = gather({name: arguments.pop(name) for name in OPTIONS})
        return function(options=options, **arguments)

    for add in reversed(OPTIONS.values()):
        add(gathered)
    return gathered


def store_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--state-dir` alone. The command gets `store`."""

    @functools.wraps(function)
    def gathered(state_dir: str | None, **arguments: Any) -> Any:
        return function(store=store_in(state_dir or None), **arguments)

    OPTIONS["state_dir"](gathered)
    return gathered


def gather(values: dict[str, Any]) -> EngineOptions:
    given = {name: value for name, value in values.items() if value not in (None, ())}
    for name, value in given.items():
        if isinstance(value, tuple):
            given[name] = [item for items in value for item in items]
    for name in given.keys() & {"thresholds", "priors", "fields"}:
        given[name] = mapping(name, given[name])
    for name in given.keys() & {"id", "time", "weight", "default_label", "classes", "max_waiting"}:
        given[name] = given[name] or None
    settings = {name: given.pop(name) for name in Settings.__struct_fields__ if name in given}
    state_dir = given.pop("state_dir", None) or None
    return EngineOptions(
        given.pop("model", None), given.pop("load", None), given, settings, state_dir
    )


def mapping(name: str, items: list[Any]) -> Any:
    words = [item for item in items if isinstance(item, str)]
    if words and len(items) > 1:
        raise BadInput(
            f"{flag(name)} {words[0]} cannot go with other values: give one or the other"
        )
    return words[0] if words else dict(items)


def build_engine(options: EngineOptions, store: Store | None = None) -> Engine:
    """A new engine, or the one in `--load`. A saved model's own settings cannot change."""
    store = store or store_in(options.state_dir)
    if options.load is None:
        model = new_model(options.model or DEFAULT_MODEL, options.model_settings)
        return with_clock(Engine(model, state_dir=store, **options.settings))
    stored = load(options.load, store)
    engine = stored if isinstance(stored, Engine) else Engine(stored, state_dir=store)
    for difference in options.model_differences(engine.model):
        raise BadInput(f"{options.load}: {difference}: leave the option out, or train a new model")
    if engine is stored:
        for difference in options.record_differences(engine):
            warn(f"{options.load}: {difference}, and holds from here on")
    named = named_classes(options)
    for name in check_classes(engine.model, named):
        warn(f"{options.load} has no class {show(name)} yet, only {show(classes_of(engine.model))}")
    engine.configure(**options.settings)
    return with_clock(engine)


def with_clock(engine: Engine) -> Engine:
    engine.present = time.time
    return engine


def named_classes(options: EngineOptions) -> dict[str, list[str | None]]:
    return {
        "--threshold": list(options.settings.get("thresholds", ())),
        "--default-label": [options.settings.get("default_label")],
    }


def new_model(kind: str, settings: dict[str, Any]) -> Model:
    for name in settings:
        if not takes(kind, name):
            others = ", ".join(other for other in MODELS if takes(other, name))
            fix = f", or choose a model that has it ({others})" if others else ""
            raise BadInput(f"the {kind} model has no {flag(name)}: leave it out{fix}")
    return MODELS[kind](**settings)


def takes(kind: str, setting: str) -> bool:
    return setting in inspect.signature(MODELS[kind].__init__).parameters


def differs(name: str, stored: Any, wanted: Any) -> str:
    stored, wanted = (list(each) if type(each) is tuple else each for each in (stored, wanted))
    was = "not set" if stored in (None, []) else show(stored)
    return f"{flag(name)} is {was} in the stored state, but {show(wanted)} was given"


def flag(name: str) -> str:
    return "--" + {"thresholds": "threshold", "fields": "field"}.get(name, name).replace("_", "-")
