"""/metrics, /healthz and /readyz, on threads of their own."""

from __future__ import annotations

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import CollectorRegistry, MetricsHandler, ProcessCollector

from .health import is_alive, is_ready
from .latency import Latency
from .metrics import WorkerMetrics
from .status import Status

log = logging.getLogger(__name__)

CHECKS = {"/healthz": is_alive, "/readyz": is_ready}
# Past this, a new connection is closed at once, and the worker keeps its file descriptors.
MAX_CONNECTIONS = 64


class Handler(MetricsHandler):
    server: Server
    timeout = 5

    def do_GET(self) -> None:
        path, status = self.path.partition("?")[0].rstrip("/"), self.server.status
        if path == "/metrics":
            self.registry = self.server.registry
            super().do_GET()
        elif path in CHECKS:
            self.say(200 if CHECKS[path](status) else 503, status.phase)
        else:
            self.say(404, "there are /metrics, /healthz and /readyz")

    def do_HEAD(self) -> None:
        self.do_GET()

    def say(self, code: int, text: str) -> None:
        self.send_response(code)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(f"{text}\n".encode())


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = MAX_CONNECTIONS

    def __init__(self, host: str, port: int, status: Status) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), Handler)
        self.status, self.latency = status, Latency()
        self.registry = CollectorRegistry()
        self.registry.register(WorkerMetrics(status, self.latency))
        ProcessCollector(registry=self.registry)
        self._room = threading.Semaphore(MAX_CONNECTIONS)

    def verify_request(self, *_: Any) -> bool:
        return self._room.acquire(blocking=False)

    def finish_request(self, *request: Any) -> None:
        try:
            super().finish_request(*request)
        except OSError:
            pass  # the scraper has gone
        finally:
            self._room.release()

    def handle_error(self, *_: Any) -> None:
        log.exception("a request for metrics failed")

    @contextmanager
    def running(self) -> Iterator[None]:
        host, port = self.socket.getsockname()[:2]
        self.status.on_commit = self.latency.observe
        threading.Thread(target=self.serve_forever, args=[0.1], name="metrics", daemon=True).start()
        log.info("metrics at http://%s:%d/metrics", f"[{host}]" if ":" in host else host, port)
        with self:
            try:
                yield
            finally:
                self.shutdown()
