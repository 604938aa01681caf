#!/usr/bin/env python3
"""Packs the unpacked tarball as a wheel, and prints the wheel's name.

pip puts a wheel's `scripts` into PREFIX/bin and its `data` below PREFIX, which
gives the installed layout. So the shim is started with no Python in between.
"""

import argparse
import base64
import csv
import hashlib
import io
import platform
import stat
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# The daemon brings its own C library. This is for what is preloaded into compilers.
TAG = f"py3-none-manylinux_2_28_{platform.machine()}"


class Member(NamedTuple):
    name: str
    contents: bytes
    executable: bool = False


def installed_files(tree: Path, data: str) -> Iterator[Member]:
    yield Member(f"{data}/scripts/nvcc-lite", (tree / "bin/nvcc-lite").read_bytes(), True)
    # A wheel holds no links. lib/ has nothing else, and the loader's link becomes a copy.
    for path in sorted([*tree.glob("libexec/**/*"), *tree.glob("share/**/*")]):
        if path.is_file():
            executable = bool(path.stat().st_mode & stat.S_IXUSR)
            yield Member(f"{data}/data/{path.relative_to(tree)}", path.read_bytes(), executable)


def descriptions(version: str, info: str) -> Iterator[Member]:
    metadata = (
        "Metadata-Version: 2.1\n"
        "Name: nvcc-lite\n"
        f"Version: {version}\n"
        "Summary: A compiler cache for CUDA, C and C++\n"
        "License: Apache-2.0; bundled libraries have theirs in share/doc/nvcc-lite/bundled\n"
        "\n"
        "Put it in front of a build: nvcc-lite run -- pip install --no-build-isolation .\n"
    )
    wheel = f"Wheel-Version: 1.0\nGenerator: nvcc-lite\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    yield Member(f"{info}/METADATA", metadata.encode())
    yield Member(f"{info}/WHEEL", wheel.encode())


def record_of(members: list[Member], info: str) -> Member:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for member in members:
        digest = base64.urlsafe_b64encode(hashlib.sha256(member.contents).digest())
        rows.writerow([member.name, "sha256=" + digest.decode().rstrip("="), len(member.contents)])
    rows.writerow([f"{info}/RECORD", "", ""])
    return Member(f"{info}/RECORD", text.getvalue().encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("version")
    parser.add_argument("output", type=Path, help="a folder")
    arguments = parser.parse_args()

    stem = f"nvcc_lite-{arguments.version}"
    info = f"{stem}.dist-info"
    members = [
        *installed_files(arguments.tree, f"{stem}.data"),
        *descriptions(arguments.version, info),
    ]
    name = f"{stem}-{TAG}.whl"
    with zipfile.ZipFile(arguments.output / name, "w") as wheel:
        for member in [*members, record_of(members, info)]:
            entry = zipfile.ZipInfo(member.name)
            entry.external_attr = (stat.S_IFREG | (0o755 if member.executable else 0o644)) << 16
            wheel.writestr(entry, member.contents, zipfile.ZIP_DEFLATED)
    print(name)


if __name__ == "__main__":
    main()
