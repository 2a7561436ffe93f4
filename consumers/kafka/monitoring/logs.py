"""One line for each event on standard error, as text or JSON."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

CLIENTS = ("kafka", "librdkafka")


class Lines(logging.Formatter):
    """Users' text is escaped, so that it can neither fake a line nor move the cursor."""

    def __init__(self, as_json: bool, context: dict[str, str]) -> None:
        super().__init__()
        self.as_json, self.context = as_json, context

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC)
        time = moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        message = record.getMessage()
        trace = self.formatException(record.exc_info) if record.exc_info else None
        if self.as_json:
            fields = {"time": time, "level": record.levelname.lower(), "message": message}
            fields |= {"logger": record.name, **self.context}
            return json.dumps(fields | ({"traceback": trace} if trace else {}))
        lines = [f"{time} {record.levelname} {message}"]
        lines += [f"    {line}" for line in (trace or "").splitlines()]
        return "\n".join("".join(map(escaped, line)) for line in lines)


def escaped(character: str) -> str:
    return character if character.isprintable() else repr(character)[1:-1]


@contextmanager
def logging_to_stderr(level: str, as_json: bool, context: dict[str, str]) -> Iterator[None]:
    """The clients repeat themselves many times a second in an outage, so only debug shows them.

    Their own debug level is never on: kafka-python's would print the SASL exchange.
    """
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(as_json, context))
    handler.setLevel(level.upper())
    if level != "debug":
        handler.addFilter(lambda record: record.name.partition(".")[0] not in CLIENTS)
    levels = {"streamnb": level.upper()} | dict.fromkeys(
        CLIENTS, "INFO" if level == "debug" else "WARNING"
    )
    before = {name: logging.getLogger(name).level for name in levels}
    for name in levels:
        logging.getLogger(name).setLevel(levels[name])
    logging.getLogger().addHandler(handler)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.getLogger().removeHandler(handler)
        for name in levels:
            logging.getLogger(name).setLevel(before[name])
