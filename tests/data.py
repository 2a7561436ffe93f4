"""Public labelled streams. They are not part of the project, so tests skip without them."""

import gzip
import itertools
import json
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("STREAMNB_DATA", Path(__file__).parents[2] / "shared" / "data"))


def data_file(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"{name} is not in {FOLDER}: set STREAMNB_DATA to a folder that has it")
    return FOLDER / name


def labelled(stream, limit=None):
    """The stream's first records, as (features, label) pairs."""
    with gzip.open(data_file(f"{stream}.jsonl.gz")) as lines:
        records = [json.loads(line) for line in itertools.islice(lines, limit)]
    return [(record, record.pop("label")) for record in records]
