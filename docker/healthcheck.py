"""The image's health check: exits with 0 if the worker's /healthz says 200, or is turned off."""

import os
import sys
from http.client import HTTPConnection

port = os.environ["STREAMNB_METRICS_ADDRESS"].rpartition(":")[2]
if port.lower() != "off":
    connection = HTTPConnection("127.0.0.1", int(port), timeout=8)
    connection.request("GET", "/healthz")
    sys.exit(connection.getresponse().status != 200)
