"""Bounds on the calls that a client would let block without end."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from ..port import Interrupted


def on_a_thread(call: Callable[..., Any], *args: Any) -> Future[Any]:
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(call(*args))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def within(seconds: float, call: Callable[..., Any], *args: Any) -> Any:
    """A call that takes longer is left behind on its thread."""
    outcome = on_a_thread(call, *args)
    if not wait([outcome], seconds).done:
        raise Interrupted("the cluster did not answer in time")
    return outcome.result()
