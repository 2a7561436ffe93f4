"""Stopping on SIGTERM or Ctrl-C, in bounded time."""

import logging
import os
import signal
import socket
import threading
import time

log = logging.getLogger(__name__)

GRACE_SECONDS = 20  # Kubernetes kills after 30


def stop_on_signal() -> threading.Event:
    """An event that a signal sets. A process that is still there after the grace just exits.

    A thread watches for the signal, since Python runs no handler while a client blocks in C.
    """
    stop = threading.Event()
    heard, told = socket.socketpair()
    told.setblocking(False)

    def watch() -> None:
        with heard, told:
            while heard.recv(1)[0] not in (signal.SIGTERM, signal.SIGINT):
                pass
            stop.set()
            time.sleep(GRACE_SECONDS)
            log.warning("leaving without waiting longer for Kafka; nothing is lost")
            os._exit(0)

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    signal.set_wakeup_fd(told.fileno())
    threading.Thread(target=watch, name="signals", daemon=True).start()
    return stop
