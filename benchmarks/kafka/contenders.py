"""Each program that is timed, as a process of its own."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Contender(NamedTuple):
    name: str
    client: str
    command: tuple[str, ...]  # with {address}, {group}, {source} and {output} to fill in

    @contextmanager
    def running(self, **places: str) -> Iterator[subprocess.Popen[bytes]]:
        command = [word.format(**places) for word in self.command]
        with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            try:
                yield process
            finally:
                if process.poll():
                    print(Path(log.name).read_text()[-2000:], file=sys.stderr)
                process.kill()
                process.wait()


PLACES = ("{address}", "{group}", "{source}", "{output}")


def script(name: str, python: str = sys.executable) -> tuple[str, ...]:
    return python, str(HERE / f"{name}.py"), *PLACES


def usual_loop() -> Contender:
    return Contender("river, the usual loop", "kafka-python", script("usual_loop"))


def echo(client: str) -> Contender:
    return Contender("echo", client, (*script("echo"), client))


def streamnb(client: str, model: str, *options: str) -> Contender:
    flags = zip(("--bootstrap-servers", "--app", "--input", "--output"), PLACES, strict=True)
    command = [sys.executable, "-m", "streamnb.consumers.cli", "serve", "--client", client]
    command += [word for flag in flags for word in flag]
    name = " ".join(["streamnb", model, *options])
    return Contender(name, client, (*command, "--model", model, *options))


def quix(folder: Path) -> Contender | None:
    """Installs Quix Streams beside river in the folder, with uv. None if there is no uv."""
    if not (uv := shutil.which("uv")):
        return None
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", folder, "quixstreams", "river"], check=True)
    python = str(folder / "bin" / "python")
    return Contender("Quix Streams with river", "confluent-kafka", script("quix_loop", python))
