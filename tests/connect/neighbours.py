"""A PostgreSQL server and a Kafka Connect worker with Debezium, both on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.broker import free_port
from tests.broker.local import QUICK_JVM, kafka_jars

POM = Path(__file__).with_name("pom.xml")
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)


class Database:
    def __init__(self, port):
        self.port = port

    def run(self, sql):
        login = ["-h", "127.0.0.1", "-p", str(self.port), "-U", "postgres"]
        command = [POSTGRES.with_name("psql"), *login, "-qAt", "-v", "ON_ERROR_STOP=1"]
        return subprocess.check_output(command, input=sql, text=True).strip()


@contextmanager
def postgres():
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="streamnb-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [POSTGRES.with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        database = Database(free_port())
        options = f"-h 127.0.0.1 -p {database.port} -k {folder} -c wal_level=logical -c fsync=off"
        run("initdb", "-U", "postgres", "--auth=trust", "--no-sync", "--encoding=UTF8")
        run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)
        try:
            yield database
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def debezium(address, database, folder, connectors):
    """`connectors` maps each one's name, which begins its topics', to its own properties."""
    worker = {
        "bootstrap.servers": address,
        "listeners": f"http://127.0.0.1:{free_port()}",
        "key.converter": "org.apache.kafka.connect.json.JsonConverter",
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        "offset.storage.file.filename": folder / "offsets",
        "plugin.discovery": "service_load",
    }
    files = {"worker": worker}
    for name, properties in connectors.items():
        files[name] = {
            "name": name,
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "plugin.name": "pgoutput",
            "database.hostname": "127.0.0.1",
            "database.port": database.port,
            "database.user": "postgres",
            "database.dbname": "postgres",
            **dict.fromkeys(["topic.prefix", "slot.name", "publication.name"], name),
            **properties,
        }
    for name, properties in files.items():
        (folder / name).write_text("".join(f"{k}={v}\n" for k, v in properties.items()))
    java = ["java", *QUICK_JVM, "-cp", str(kafka_jars(POM) / "*")]
    command = [*java, "org.apache.kafka.connect.cli.ConnectStandalone", *files]
    with (
        (folder / "connect.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield
        finally:
            process.kill()
