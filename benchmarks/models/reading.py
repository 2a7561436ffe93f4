"""The least that a model can cost dict by dict: compiled calls that only read the numbers."""

from __future__ import annotations

import importlib
import subprocess
import sys
from pathlib import Path
from typing import Any

CACHE = Path(__file__).parents[2] / ".cache" / "reading"
SOURCE = """
cdef double total(dict x):
    cdef double found = 0
    for name, value in x.items():
        found += <double> value
    return found

class Reader:
    def predict_proba_one(self, x):
        return {0: total(x), 1: 0.0}

    def learn_one(self, x, y):
        total(x)
"""


def dict_reader() -> Any:
    source = CACHE / "only_reading.pyx"
    if not source.exists() or source.read_text() != SOURCE:
        CACHE.mkdir(parents=True, exist_ok=True)
        source.write_text(SOURCE)
    build = [sys.executable, "-m", "Cython.Build.Cythonize", "-3", "-i", source.name]
    subprocess.run(build, cwd=CACHE, check=True, stdout=subprocess.DEVNULL)
    sys.path.append(str(CACHE))
    return importlib.import_module(source.stem).Reader()
