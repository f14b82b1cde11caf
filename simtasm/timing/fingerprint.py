"""The compiled model is named after its sources, so that a stale build is never found."""

import zlib
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
MODEL = FOLDER / "model"
COMPILED_PREFIX = "_compiled_"


def compiled_name() -> str:
    checksum = 0
    translator = (FOLDER / "translate.py", FOLDER / "declarations.py")
    for path in (*sorted(MODEL.glob("*.py")), MODEL / "native.pxi", *translator):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{COMPILED_PREFIX}{checksum:08x}"
