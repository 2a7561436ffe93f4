"""The options that say how Kafka messages are written, where their bytes cannot."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from streamnb.engine.settings import Settings

    from ...decoding import Decoder
    from ...label_source import LabelSource
    from .cluster import Cluster

# How long a command that ends waits for a registry that is down.
PATIENCE_SECONDS = 30.0


@dataclass(frozen=True)
class Formats:
    registry: str | None = field(default=None, repr=False)  # may hold a password
    text_field: str | None = None
    integer_keys: bool = False

    def decoders(
        self,
        cluster: Cluster,
        settings: Callable[[], Settings],
        labels: Collection[str | None] = (),
        patience: float | None = None,
        label_source: LabelSource | None = None,
    ) -> Callable[[str], Decoder]:
        """Gives each topic's decoder. `labels` are the topics of labels.

        A worker retries a registry itself. Other commands give the seconds that they will wait.
        """
        from ... import codecs

        endpoints = cluster.properties.registry(self.registry)
        registry = codecs.Registry(endpoints, patience) if endpoints else None
        return lambda topic: codecs.decoder(
            settings,
            registry,
            topic=topic,
            is_labels=topic in labels,
            label_source=label_source,
            text_field=self.text_field,
            integer_keys=self.integer_keys,
        )


def format_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets `formats`."""

    @click.option("--schema-registry", metavar="URL", help="Where Avro and Protobuf schemas are.")
    @click.option(
        "--plain-text", metavar="FIELD", help="Each event in Kafka is text: read it as this field."
    )
    @click.option("--integer-keys", is_flag=True, help="Kafka's keys are binary integers.")
    @functools.wraps(function)
    def gathered(
        schema_registry: str | None, plain_text: str | None, integer_keys: bool, **rest: Any
    ) -> Any:
        return function(formats=Formats(schema_registry, plain_text, integer_keys), **rest)

    return gathered
