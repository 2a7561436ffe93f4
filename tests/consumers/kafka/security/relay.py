"""Stands on loopback between a client and the test's broker, and cuts a handshake short."""

import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

SASL_HANDSHAKE, SASL_AUTHENTICATE, TLS = 17, 36, "tls"
INTERNAL_ERROR = bytes([21, 3, 3, 0, 2, 2, 80])  # a fatal TLS alert


def frame(file):
    size = file.read(4)
    return size + file.read(int.from_bytes(size))


class Handler(StreamRequestHandler):
    def handle(self):
        relay = self.server
        if relay.cut_at == TLS:
            relay.requests.append(self.request.recv(1 << 16))
            self.wfile.write(INTERNAL_ERROR)
            relay.cuts += 1
            return
        with (
            suppress(OSError),
            socket.create_connection(relay.broker.split(":")) as broker,
            broker.makefile("rb") as answers,
        ):
            while request := frame(self.rfile):
                relay.requests.append(request)
                if int.from_bytes(request[4:6]) == relay.cut_at:
                    relay.cuts += 1
                    return
                broker.sendall(request)
                self.wfile.write(frame(answers))


class Relay(ThreadingTCPServer):
    """A context manager. It hangs up at the kind of request `cut_at`, and keeps `requests`."""

    daemon_threads = True

    def __init__(self, broker, cut_at=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.broker, self.cut_at, self.cuts, self.requests = broker, cut_at, 0, []
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
