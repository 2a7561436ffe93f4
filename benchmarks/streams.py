"""Public labelled streams, from a folder of gzipped JSON Lines files with a `label` field."""

from __future__ import annotations

import gzip
import itertools
import json
import os
from pathlib import Path
from typing import Any

Rows = list[tuple[Any, Any]]
FOLDER = Path(os.environ.get("STREAMNB_DATA", Path(__file__).parents[2] / "shared" / "data"))


def stream_names() -> list[str]:
    return sorted(path.name.removesuffix(".jsonl.gz") for path in FOLDER.glob("*.jsonl.gz"))


def read_stream(name: str, limit: int | None = None) -> Rows:
    with gzip.open(FOLDER / f"{name}.jsonl.gz") as lines:
        records = [json.loads(line) for line in itertools.islice(lines, limit)]
    return [(record, record.pop("label")) for record in records]
