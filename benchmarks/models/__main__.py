"""Times the models beside their peers: `python -m benchmarks.models [SECTION ...]`."""

import importlib
import sys

# By module, so that a section's processes do not load the peers of the others.
SECTIONS = {
    "gaussian": "records",
    "backtest": "records",
    "counts": "records",
    "default": "records",
    "batches": "batches",
    "calls": "batches",
    "vocabulary": "growth",
    "tails": "growth",
    "scaling": "growth",
}

if __name__ == "__main__":
    if not SECTIONS.keys() >= set(sys.argv[1:]):
        sys.exit(f"choose sections from: {', '.join(SECTIONS)}")
    for section in sys.argv[1:] or SECTIONS:
        getattr(importlib.import_module(f".{SECTIONS[section]}", __package__), section)()
