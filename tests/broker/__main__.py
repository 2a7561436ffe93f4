"""`python -m tests.broker` keeps a broker up, so that test runs need not wait for one."""

import signal

from . import start_broker

STOPS = {signal.SIGINT, signal.SIGTERM}

with start_broker(local=True) as broker:
    print(f"export STREAMNB_TEST_BROKER={broker.address}", flush=True)
    signal.pthread_sigmask(signal.SIG_BLOCK, STOPS)
    signal.sigwait(STOPS)
