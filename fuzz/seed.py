"""Writes the first inputs of a fuzz target, most of them cut from the examples and tests."""

import hashlib
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

TABLES = [
    "x,y\n1,2\n-3.5,4e2\n",
    '\ufeffA title\r\n# a comment\r\n"X [m]";Y;label\r\n1,5;1.234,5;"a\r\nb"\r\n;;\r\n',
    "#  x   y\n 1.0D+03  1.0+100\n inf NaN\nTotal 3\n",
    "| y | x |\n|---|---|\n| 1 | \u22122 |\n",
    "x\ty\t\n1\t2\t\n",
]

ARRAYS = [
    "'descr': '<f8', 'fortran_order': False, 'shape': (3, 2)",
    "'descr': '>i2', 'fortran_order': True, 'shape': (4, 2, 3)",
    "'descr': [('x', '<f4'), ('', '|V4'), ('z', '<i8', (2,)), ('y', '|b1')], 'fortran_order': False, 'shape': (2,)",
]


def pieces(patterns: list[str], border: str) -> Iterator[bytes]:
    """Each file whole, and cut at each border."""
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        text = re.sub(r"(?m)^\s*(//|#).*\n", "", path.read_text(encoding="utf-8"))
        yield from (piece.encode() for piece in [text, *re.split(border, text)])


def inputs(target: str) -> Iterator[bytes]:
    if target == "points":
        yield from (table.encode() for table in TABLES)
        yield TABLES[0].encode("utf-16")
        for fields in ARRAYS:
            header = f"{{{fields}}}\n".encode()
            yield b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + bytes(range(64))
    elif target == "model":
        yield from pieces(["examples/**/*.yaml", "crates/oribi/tests/models/*.yaml"], r"(?m)^---\n")
    else:
        yield from pieces(["examples/**/*.oribi", "crates/**/*.oribi"], r"(?m)(?<=\}\n)^(?=\S|\n)")


if __name__ == "__main__":
    for data in inputs(sys.argv[1]):
        Path(sys.argv[2], hashlib.sha1(data).hexdigest()).write_bytes(data)
