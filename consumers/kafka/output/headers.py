"""The headers of an event that its prediction carries on."""

from ..port import Headers

MAX_BYTES = 8192  # of them all: W3C's limit for baggage
# W3C Trace Context and Baggage, Zipkin, Jaeger, OpenTracing, Datadog, X-Ray, Sentry and Elastic.
TRACES = (
    "traceparent",
    "tracestate",
    "baggage",
    "b3",
    "x-b3-",
    "uber-trace-id",
    "uberctx-",
    "ot-tracer-",
    "x-datadog-",
    "x-amzn-trace-id",
    "sentry-trace",
    "elasticapmtraceparent",
)
KEY_SCHEMA = "__key_schema_id"  # a prediction has its event's key, but a value of its own
SCHEMAS = (KEY_SCHEMA, "__value_schema_id")


def passed_on(headers: Headers, also: tuple[str, ...] = (KEY_SCHEMA,)) -> Headers:
    passed, size = [], 0
    for name, value in headers:
        fits = size + len(name) + len(value) <= MAX_BYTES
        if fits and (name in also or name.lower().startswith(TRACES)):
            passed.append((name, value))
            size += len(name) + len(value) + 8  # with their lengths
    return passed
