"""Indexes and bundles that br would never write, with checksums that it accepts."""

import ctypes
import struct
import subprocess
from pathlib import Path

from fleet import scratch_folder

XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH3_64bits.restype = ctypes.c_uint64
XXHASH.XXH3_64bits.argtypes = (ctypes.c_char_p, ctypes.c_size_t)
FILE, DECLARED = 19, 25  # as in index/graph.h


def digest(data: bytes) -> int:
    return XXHASH.XXH3_64bits(data, len(data))


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def counted(text: bytes) -> bytes:
    return varint(len(text)) + text


def index(body: bytes) -> bytes:
    path = scratch_folder() / "body"
    path.write_bytes(body)
    frame = subprocess.run(["zstd", "-1", "-c", path], stdout=subprocess.PIPE, check=True).stdout
    path.unlink()
    return b"BRINDEX\0" + struct.pack(">IQ", 1, digest(frame)) + frame


def graph(task: str, nodes: list[bytes], commit: bytes = b"") -> bytes:
    return index(counted(task.encode()) + b"\0\0\1\0" + counted(commit) + varint(len(nodes)) + b"".join(nodes))


def input_node(kind: int, name: bytes) -> bytes:
    return bytes([kind]) + counted(name) + b"\1" * 8 + b"\0"


def publish(store: Path, files: dict[str, bytes], commit: str = "uncommitted") -> None:
    bundle = b"".join(counted(name.encode()) + counted(stored) for name, stored in files.items())
    (store / f"br1-{0:016x}-{commit}-green-{digest(bundle):016x}").write_bytes(bundle)
