"""Compiles each module that has a .pxd beside it. Without a C compiler they run interpreted."""

import multiprocessing
import os
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# consumers/ installs as streamnb.consumers, which keeps a generic name out of site-packages.
FOLDERS = {"streamnb": "streamnb", "streamnb.consumers": "consumers"}

# A fused multiply-add rounds differently, so results would depend on the processor.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-ffp-contract=off", "-g0"]
# Neither changes a result, and without them loops that take roots or compare do not vectorise.
FLAGS += [] if sys.platform == "win32" else ["-fno-math-errno", "-fno-trapping-math"]
FLAGS += ["-fno-plt"] if sys.platform == "linux" else []

# The .pxd declares C types and locals are inferred, so annotations stay ordinary Python ones.
# Bounds checks stay on; they also catch an array that was never set.
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "infer_types": True,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}

packages = [
    name
    for package, folder in FOLDERS.items()
    for name in [package, *(f"{package}.{sub}" for sub in find_packages(folder))]
]
sources = [
    Extension(
        ".".join([package, *header.relative_to(folder).with_suffix("").parts]),
        [header.with_suffix(".py").as_posix()],
        extra_compile_args=FLAGS,
    )
    for package, folder in FOLDERS.items()
    for header in sorted(Path(folder).rglob("*.pxd"))
]
# Cython's support code is built once, in this module, and not into each of the others.
SUPPORT = "streamnb._cython"
# Cython finds a .pxd by its module's name, which for consumers/ is not its path.
HEADERS = Path("build", "headers")
for header in Path("consumers").rglob("*.pxd"):
    (HEADERS / "streamnb" / header.parent).mkdir(parents=True, exist_ok=True)
    shutil.copy2(header, HEADERS / "streamnb" / header)

extensions = cythonize(
    [*sources, Extension(SUPPORT, ["build/streamnb/_cython.c"], extra_compile_args=FLAGS)],
    shared_utility_qualified_name=SUPPORT,
    build_dir="build",
    # Other start methods would run this file again in each worker.
    nthreads=os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0,
    include_path=[".", str(HEADERS)],
    compiler_directives=DIRECTIVES,
)
for extension in extensions:
    extension.optional = True

setup(
    packages=packages,
    package_dir=FOLDERS,
    package_data={"": ["py.typed", "*.pxd", "*.html"]},
    ext_modules=extensions,
    options={"build_ext": {"parallel": os.cpu_count()}},
)
