"""What Confluent's own serializers wrote. confluent/record.py has the values."""

import json
from pathlib import Path

RECORDED = json.loads((Path(__file__).parent / "confluent" / "recorded.json").read_text())
SCHEMAS = RECORDED["schemas"]
TEXTS = {schema["subject"]: schema["schema"] for schema in SCHEMAS}
PAYMENT_FILES = {name: TEXTS[name] for name in ("shop/place.proto", "shop/merchant.proto")}
PAYMENT_FILES[""] = TEXTS["payment-value"]


def message(name):
    """Its bytes and its headers."""
    found = RECORDED["messages"][name]
    headers = [(header, bytes.fromhex(value)) for header, value in found["headers"].items()]
    return bytes.fromhex(found["data"]), headers
