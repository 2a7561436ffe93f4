"""The manifest, against Kubernetes's own schemas, and its container run as a process."""

import os
import re
import subprocess
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from kubernetes_validate.utils import latest_version

from streamnb.consumers.cli.commands import serve
from streamnb.consumers.kafka.clients import connect
from tests.broker import free_port
from tests.consumers.kafka.live import STREAMNB
from tests.consumers.kafka.support import eventually, new_topic, unique

DOCKER = Path(__file__).parents[2] / "docker"
OBJECTS = {o["kind"]: o for o in yaml.safe_load_all((DOCKER / "kubernetes.yaml").read_text())}
POD = OBJECTS["StatefulSet"]["spec"]["template"]
(CONTAINER,) = POD["spec"]["containers"]
SETTINGS = OBJECTS["ConfigMap"]["data"]


@pytest.mark.parametrize("kind", OBJECTS)
def test_each_object_fits_its_schema(kind):
    kubernetes_validate.validate(OBJECTS[kind], latest_version(), strict=True)


def test_it_agrees_with_itself_the_image_and_the_command():
    dockerfile = (DOCKER / "Dockerfile").read_text()
    assert f"USER {POD['spec']['securityContext']['runAsUser']}:" in dockerfile
    assert re.search(rf"ADDRESS=0.0.0.0:{CONTAINER['ports'][0]['containerPort']}\b", dockerfile)
    assert OBJECTS["Service"]["spec"]["selector"] == POD["metadata"]["labels"]
    assert OBJECTS["PodDisruptionBudget"]["spec"]["selector"] == {
        "matchLabels": POD["metadata"]["labels"]
    }
    (mount,), (claim,) = (
        CONTAINER["volumeMounts"],
        OBJECTS["StatefulSet"]["spec"]["volumeClaimTemplates"],
    )
    assert mount["name"] == claim["metadata"]["name"]
    assert f"STREAMNB_STATE_DIR={mount['mountPath']} " in dockerfile
    options = {name.upper().replace("-", "_")[2:] for o in serve.command.params for name in o.opts}
    variables = [*SETTINGS, *(variable["name"] for variable in CONTAINER["env"])]
    assert {name.removeprefix("STREAMNB_") for name in variables} <= options


@pytest.mark.broker
def test_its_container_passes_its_probes_and_stops_in_time(broker):
    port, prefix = free_port(), unique("pod")
    environment = SETTINGS | {
        f"STREAMNB_{name}": f"{prefix}-{name}" for name in ("APP", "INPUT", "LABELS", "OUTPUT")
    }
    with closing(connect(broker.address)) as client:
        for name in ("INPUT", "LABELS"):
            new_topic(client, name=f"{prefix}-{name}")
    environment |= {
        "STREAMNB_BOOTSTRAP_SERVERS": broker.address,
        "STREAMNB_METRICS_ADDRESS": str(port),
        "STREAMNB_INSTANCE": "fraud-0",
        "STREAMNB_CLIENT_PROPERTY": "security.protocol=PLAINTEXT\nclient.rack=a\n",
    }

    def passes(probe):
        with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", CONTAINER[probe]["httpGet"]["path"])
            return connection.getresponse().status == 200

    with subprocess.Popen([*STREAMNB, *CONTAINER["args"]], env=os.environ | environment) as worker:
        try:
            for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
                eventually(lambda probe=probe: passes(probe), every=0.2)
            worker.terminate()
            assert worker.wait(POD["spec"]["terminationGracePeriodSeconds"]) == 0
        finally:
            worker.kill()
