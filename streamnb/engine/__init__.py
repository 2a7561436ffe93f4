"""The state machine that embedded use, replay and the Kafka worker share."""

from ..limits import MAX_RECORD_BYTES
from .engine import Engine
from .entry import Entry, decode_entry, encode_entry
from .outcome import LABEL, PREDICTED, REJECTED, SKIPPED, Outcome, Scored, encode_prediction
from .records import decode_record
from .rollback import rolled_back
from .rule import RULE
from .settings import Settings
from .state import EngineState
from .waiting.store import Store

__all__ = [
    "LABEL",
    "MAX_RECORD_BYTES",
    "PREDICTED",
    "REJECTED",
    "RULE",
    "SKIPPED",
    "Engine",
    "EngineState",
    "Entry",
    "Outcome",
    "Scored",
    "Settings",
    "Store",
    "decode_entry",
    "decode_record",
    "encode_entry",
    "encode_prediction",
    "rolled_back",
]
