"""MOA's Naive Bayes, timed inside its own JVM on rows that are already parsed."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from ..streams import Rows

CACHE = Path(__file__).parents[2] / ".cache" / "moa"


def jar() -> Path:
    path = CACHE / "capymoa" / "jar" / "moa.jar"
    if not path.exists():
        download = ["download", "--quiet", "--no-deps", "--dest", CACHE, "capymoa==0.15.1"]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        with zipfile.ZipFile(next(CACHE.glob("*.whl"))) as wheel:
            wheel.extract("capymoa/jar/moa.jar", CACHE)
    return path


@functools.cache
def class_path() -> str:
    timer = Path(__file__).with_name("MoaTimer.java")
    subprocess.run(["javac", "-cp", jar(), "-d", CACHE, timer], check=True)
    return f"{jar()}{os.pathsep}{CACHE}"


def arff(rows: Rows) -> str:
    codes = {label: f"c{i}" for i, label in enumerate(dict.fromkeys(y for _, y in rows))}
    lines = ["@relation rows", *[f"@attribute f{f} numeric" for f in range(len(rows[0][0]))]]
    lines += [f"@attribute label {{{','.join(codes.values())}}}", "@data"]
    lines += [",".join([*[f"{value:.9f}" for value in x.values()], codes[y]]) for x, y in rows]
    return "\n".join(lines) + "\n"


def moa_microseconds(rows: Rows) -> float | None:
    """None where there is no JDK."""
    if not shutil.which("javac"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "rows.arff")
        data.write_text(arff(rows))
        command = ["java", "-Xmx512m", "-cp", class_path(), "MoaTimer", data]
        return float(subprocess.check_output(command, text=True).split()[-2])
