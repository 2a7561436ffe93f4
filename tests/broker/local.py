"""One KRaft node in a Java process of its own, from the jars that Maven fetches."""

import hashlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
CLUSTER_ID = "c3RyZWFtbmItdGVzdHMtMQ"
START_SECONDS = 120
# The quick compiler alone starts sooner and leaves more of a small machine to the tests.
QUICK_JVM = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")

PROPERTIES = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "2",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "2",
    "share.coordinator.state.topic.replication.factor": "1",
    "share.coordinator.state.topic.min.isr": "1",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "1000",
    "log.cleaner.dedupe.buffer.size": str(8 << 20),
    "log.index.size.max.bytes": str(1 << 20),
}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def kafka_jars(pom: Path = POM) -> Path:
    """The folder of the jars that a POM names, fetched on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "streamnb"
    jars = cache / f"kafka-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}"
    if not jars.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            fetched = Path(scratch, "jars")
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={fetched}"]
            _run(["mvn", "-q", "-B", "-f", shutil.copy(pom, scratch), *goal])
            if not jars.exists():
                fetched.rename(jars)
    return jars


class LocalBroker:
    """A context manager. Its ports and data outlive `stop` and `start`.

    `listeners` maps more listener names to security protocols, and `addresses` has each one's
    address. `properties` go into server.properties, and `format_args` to the storage tool.
    """

    def __init__(
        self,
        properties: Mapping[str, str] | None = None,
        listeners: Mapping[str, str] | None = None,
        format_args: Sequence[str] = (),
        jvm: Sequence[str] = QUICK_JVM,
    ) -> None:
        self._protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **(listeners or {})}
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in self._protocols}
        self.address = self.addresses["PLAINTEXT"]
        self.properties = dict(properties or {})
        self._format_args = format_args
        self._java = ["java", *jvm, "-cp", str(kafka_jars() / "*")]
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "LocalBroker":
        self.folder = Path(tempfile.mkdtemp(prefix="streamnb-kafka-"))
        self.log = self.folder / "broker.log"
        self._config = self.folder / "server.properties"
        self._config.write_text("".join(f"{k}={v}\n" for k, v in self._settings().items()))
        try:
            self.empty_disk()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(kill=True)
        shutil.rmtree(self.folder)

    def empty_disk(self) -> None:
        """Give a stopped broker a new disk."""
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        tool = ["kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", str(self._config)]
        _run([*self._java, *tool, *self._format_args])

    def send_signal(self, number: int) -> None:
        assert self._process
        self._process.send_signal(number)

    def start(self) -> None:
        with self.log.open("wb") as log:
            command = [*self._java, "kafka.Kafka", str(self._config)]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        deadline = time.monotonic() + START_SECONDS
        while "Kafka Server started" not in (text := self.log.read_text(errors="replace")):
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the broker did not start; its log ends:\n{text[-3000:]}")
            time.sleep(0.1)

    def stop(self, *, kill: bool = False) -> None:
        if self._process:
            self._process.kill() if kill else self._process.terminate()
            self._process.wait(START_SECONDS)
            self._process = None

    def restart(self, *, kill: bool = False) -> None:
        self.stop(kill=kill)
        self.start()

    def _settings(self) -> dict[str, str]:
        listeners = ",".join(f"{name}://{address}" for name, address in self.addresses.items())
        protocols = ",".join(f"{name}:{protocol}" for name, protocol in self._protocols.items())
        return {
            **PROPERTIES,
            "log.dirs": str(self.folder / "data"),
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": protocols,
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            **self.properties,
        }


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
