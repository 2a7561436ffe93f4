"""A Schema Registry on loopback, and the messages that its serializers write."""

import io
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import fastavro


def frame(number, payload):
    return b"\0" + number.to_bytes(4, "big", signed=True) + payload


def avro(schema, value, named=None):
    written = io.BytesIO()
    fastavro.schemaless_writer(written, fastavro.parse_schema(schema, named), value)
    return written.getvalue()


def record_of(name, **fields):
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def context_of(subject):
    return subject.rpartition(":")[0]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        registry = self.server
        registry.asked.append(self.path)
        if registry.fault == "hang up":
            return
        status, body = 200, registry.find(self.path)
        if registry.fault:
            status, body = registry.fault
        elif registry.authorization != self.headers["Authorization"]:
            status, body = 401, {"error_code": 401, "message": "Unauthorized"}
        elif body is None:
            status, body = 404, {"error_code": 40403, "message": "Schema not found"}
        self.send_response(status)
        self.send_header("Location", f"{registry.url}/elsewhere")
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


class MockRegistry(ThreadingTCPServer):
    """A context manager. `fault` is None, "hang up", or the (status, body) of every answer."""

    daemon_threads = True
    insists_on_subject = False

    def __init__(self, authorization=None, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_address[1]}"
        self.authorization, self.fault = authorization, None
        self.schemas, self.asked = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def register(self, schema, **more):
        """Returns the schema's id, which each context counts by itself."""
        context = context_of(more.get("subject", ""))
        number = 1 + sum(context_of(known["subject"]) == context for known in self.schemas)
        entry = {"id": number, "subject": "", "version": 1, "schema": json.dumps(schema)}
        self.schemas.append(entry | more)
        return number

    def find(self, url):
        """As Confluent's does: an id under its subject in any context, else in the default one."""
        path, query = urlsplit(url).path.split("/"), dict(parse_qsl(urlsplit(url).query))
        subject = query.get("subject")
        if path[1] == "subjects":
            place = (unquote(path[2]), int(path[4]))
            found = [
                known for known in self.schemas if (known["subject"], known["version"]) == place
            ]
        elif path[2] == "guids":
            found = [known for known in self.schemas if known.get("guid") == path[3]]
        else:
            same_id = [known for known in self.schemas if str(known["id"]) == path[3]]
            found = [known for known in same_id if known["subject"].split(":")[-1] == subject]
            if not (subject and self.insists_on_subject):
                found += [known for known in same_id if not context_of(known["subject"])]
        if found and found[0].get("schemaType") == "PROTOBUF" and "format" not in query:
            return found[0] | {"schema": 'syntax = "proto3";'}
        return found[0] if found else None

    def serializer(self, schema, **more):
        number = self.register(schema, **more)
        return lambda value: frame(number, avro(schema, value))
