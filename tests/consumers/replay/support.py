import csv
import json
import random
import subprocess
import sys

from click.testing import CliRunner

from streamnb.consumers.cli import main
from streamnb.consumers.replay.sources import Files, ReadContext
from streamnb.engine import Settings

COMMAND = [sys.executable, "-m", "streamnb.consumers.cli"]


def run(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


def replay(*arguments, model="gaussian", input=None):
    """The summary of a replay that must succeed."""
    result = run("replay", *arguments, "--model", model, "--json", input=input)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(*arguments, model="gaussian"):
    """The one line with which a replay must fail."""
    result = run("replay", *arguments, "--model", model)
    assert result.exit_code != 0
    assert result.stdout == ""
    (line,) = [line for line in result.stderr.splitlines() if "running interpreted" not in line]
    return line


def in_new_process(*arguments, **details):
    command = [*COMMAND, "replay", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, **details).stdout)


def read(path, content=None, settings=None, **reading):
    """A file's records, with each bad row as its error."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    how = ReadContext(Settings(**settings or {}), **{"needs_label": True} | reading)
    return [record for batch in Files([str(path)], how) for record in batch.records]


def stream(count, classes=2, spread=1.0, seed=0):
    """Records of overlapping classes, the later ones rarer."""
    chance = random.Random(seed)
    labels = chance.choices(range(classes), [1 / (1 + c) for c in range(classes)], k=count)
    return [
        {
            "x": round(chance.gauss(c, spread), 4),
            "y": round(chance.gauss(c % 3, spread), 4),
            "label": f"c{c}",
        }
        for c in labels
    ]


def jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def table(path, records, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        names = list(dict.fromkeys(name for record in records for name in record))
        writer = csv.DictWriter(file, names, **dialect)
        writer.writeheader()
        writer.writerows(records)
    return path


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
