"""Compiles the timing model. `python -m simtasm.timing.build` does it in place.

It needs Cython, setuptools and a C compiler, and imports nothing else of simtasm's.
"""

import importlib
import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from .fingerprint import COMPILED_PREFIX, FOLDER, MODEL, compiled_name
from .translate import translate


def build(destination: Path = FOLDER) -> Path:
    """Puts the compiled module in a folder, and removes those there of other sources."""
    cython = importlib.import_module("Cython.Build")
    setuptools = importlib.import_module("setuptools")
    name = compiled_name()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, f"{name}.pyx")
        source.write_text(translate(MODEL), encoding="utf-8")
        extension = setuptools.Extension(
            f"simtasm.timing.{name}", [str(source)], extra_compile_args=_flags()
        )
        modules = cython.cythonize([extension], quiet=True)
        command = setuptools.Distribution({"ext_modules": modules}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = scratch
        command.ensure_finalized()
        command.run()
        (made,) = map(Path, command.get_outputs())
        # Copied under another name first, so that no running process loads half a file.
        unfinished = shutil.copy(made, destination / f"unfinished{made.suffix}")
        os.replace(unfinished, destination / made.name)
    for other in destination.glob(f"{COMPILED_PREFIX}*"):
        if not other.name.startswith(name):
            other.unlink()
    return destination / made.name


def _flags() -> list[str]:
    if sys.platform == "win32":
        return []
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or ""
    # Cython's error paths make small functions look large, so GCC would call and not inline them.
    inlining = ["-finline-limit=10000", "--param=large-function-growth=3000"]
    inlining += ["--param=inline-unit-growth=300"]
    inlining += ["-fno-inline-functions", "-fno-inline-functions-called-once"]  # `out_of_line`
    return ["-O3", "-g0", "-fno-wrapv", *(inlining if "gcc" in compiler else [])]


if __name__ == "__main__":
    build()
